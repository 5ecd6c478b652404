package dev.slipway.inventory.claim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.HostSelector;
import dev.slipway.model.kinds.ObjectRef;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecisionsTest {
  private static final Claim CLAIM = Hosts.claim("m", "uid", Hosts.ANY);

  @Test
  void picksTheSmallestHostThatFits() {
    List<BareMetalHost> hosts =
        Stream.of(Hosts.available("big", 64), Hosts.available("tiny", 2), Hosts.available("fit", 8))
            .map(BareMetalHost::of)
            .toList();
    var choice =
        (Selection.Fitting)
            Selection.choose(new HostSelector(Map.of("rack", "a"), 4, "8Gi"), hosts, Set.of());
    assertThat(choice.smallestFirst())
        .extracting(BareMetalHost::name)
        .containsExactly("fit", "big");
  }

  @Test
  void saysHowManyHostsFailedWhichTest() {
    List<BareMetalHost> hosts =
        List.of(
            with("/metadata/labels", "rack", "b"),
            with("/spec/consumerRef", "name", "theirs"),
            with("/spec/image", "url", "http://theirs"),
            with("/status", "errorType", "inspection error"),
            with("/status/provisioning", "state", "inspecting"),
            with("/status/hardware", "ramMebibytes", "1024"),
            BareMetalHost.of(Hosts.available("tiny", 2)),
            BareMetalHost.of(Hosts.available("named", 8)));
    assertThat(
            Selection.choose(
                new HostSelector(Map.of("rack", "a"), 4, "8Gi"),
                hosts,
                Set.of(new ObjectRef("named", "default"))))
        .isEqualTo(
            new Selection.NoneFits(
                "No host fits, of 8 in this namespace: 1 without the labels, 2 in use, 1 in error, 1 not in the state available, 1 with too few CPUs, 1 with too little memory, 1 named by another Machine"));
  }

  @ParameterizedTest
  @CsvSource({
    "available,'',BOUND,true",
    "provisioning,provisioning error,BOUND,true",
    "provisioning,'',BOUND,false",
    "provisioned,'',BOUND,false",
    "provisioned,power management error,PROVISIONED,false",
    "available,'',PROVISIONED,false"
  })
  void takesANewImageOnlyWhileNothingHasBeenWritten(
      String state, String error, Binding.Stage stage, boolean rewrites) {
    BareMetalHost host = written("http://images.example.com/old.raw", state, error);
    assertThat(Provisioning.mayRewrite(CLAIM, new Binding(host.ref(), "1", Hosts.ANY, stage), host))
        .isEqualTo(rewrites);
  }

  @Test
  void isReadyOnlyForWhatTheHostWasWrittenWith() {
    assertThat(reason(CLAIM, written(Hosts.IMAGE.url(), "provisioned", ""))).isEqualTo("Ready");
    assertThat(reason(CLAIM, written("http://images.example.com/old.raw", "provisioned", "")))
        .isEqualTo("ChangeNotSupported");
    assertThat(
            reason(
                Hosts.claim("m", "uid", new HostSelector(Map.of(), 99, null)),
                written(Hosts.IMAGE.url(), "provisioned", "")))
        .isEqualTo("ChangeNotSupported");
    assertThat(reason(CLAIM, written(Hosts.IMAGE.url(), "provisioning", "provisioning error")))
        .isEqualTo("HostError");
  }

  private static String reason(Claim claim, BareMetalHost host) {
    return Provisioning.report(
            claim, new Binding(host.ref(), "1", Hosts.ANY, Binding.Stage.BOUND), host)
        .readiness()
        .reason();
  }

  private static BareMetalHost written(String url, String state, String error) {
    ObjectNode host = Hosts.available("h", 8);
    host.withObject("/spec").set("image", ((ObjectNode) Json.tree(Hosts.IMAGE)).put("url", url));
    host.withObject("/spec/userData").put("name", "config");
    host.withObject("/status")
        .put("errorType", error)
        .withObject("/provisioning")
        .put("state", state);
    return BareMetalHost.of(host);
  }

  private static BareMetalHost with(String pointer, String field, String value) {
    ObjectNode host = Hosts.available("h", 8);
    host.withObject(pointer).put(field, value);
    return BareMetalHost.of(host);
  }
}
