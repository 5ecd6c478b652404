package dev.slipway.inventory.claim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Against a real API server. No operator runs, so a host stays in the state that a test gives it.
 */
class HostFinderTest {

  private static ThrowawayKubernetes kubernetes;
  private static KubernetesClient client;
  private static Metal3Client metal3;
  private static HostCache cache;

  private final String rack = "r" + UUID.randomUUID();
  private final HostClaim claim =
      HostFixtures.claim(
          rack, "uid", new HostSelector(Map.of("rack", rack), List.of(), null, null, null));
  private final HostFinder finder = new HostFinder(cache, metal3);

  @BeforeAll
  static void startBeforeMetal3IsInstalled() {
    kubernetes = ThrowawayKubernetes.start();
    Config config = Config.fromKubeconfig(kubernetes.kubeconfig());
    config.setRequestRetryBackoffLimit(1);
    client = new KubernetesClientBuilder().withConfig(config).build();
    metal3 = new Metal3Client(new ManagementCluster(client));
    cache = new HostCache(metal3);
    cache.subscribe(
        new HostCache.Listener() {
          @Override
          public void changed(Metal3Host host) {}

          @Override
          public void outageChanged() {}
        });
    awaitOutage("Metal3NotInstalled");
    assertThatThrownBy(() -> metal3.read(new ObjectRef("any", "default")))
        .as("a missing CRD is not a missing host")
        .isInstanceOf(KubernetesClientException.class);
    client.resource(HostFixtures.CRD).create();
    awaitOutage(null);
  }

  @AfterAll
  static void stop() {
    cache.close();
    client.close();
    kubernetes.close();
  }

  @Test
  void ofTwoClaimsThatPickOneHostOnlyOneGetsIt() {
    Metal3Host host = register("a", 8);
    assertThat(provision(claim, host)).isPresent();
    assertThat(provision(HostFixtures.claim("rival", "other", HostFixtures.ANY), host)).isEmpty();
    assertThat(metal3.read(host.ref()).orElseThrow().consumer()).isEqualTo(claim.asConsumer());
  }

  @Test
  void aStaleCacheOffersAClaimNoSecondHost() {
    Metal3Host host = register("a", 8);
    provision(claim, host);
    HostFinder blind = new HostFinder(new HostCache(metal3), metal3);
    assertThat(blind.find(claim, intent(host, HostBinding.Stage.INTENDED), any -> false))
        .isInstanceOf(HostFinder.Held.class);
  }

  @Test
  void staysWithItsIntentWhileTheWriteMayStillLand() {
    Metal3Host intended = register("a", 64);
    register("smaller", 8);
    assertThat(finder.find(claim, intent(intended, HostBinding.Stage.INTENDED), any -> false))
        .isEqualTo(new HostFinder.Free(intended));
  }

  @Test
  void takesNoSecondHostWhenItsOwnIsTakenAway() {
    Metal3Host host = register("a", 8);
    register("spare", 8);
    metal3.release(provision(claim, host).orElseThrow());
    assertThat(reason(finder.find(claim, intent(host, HostBinding.Stage.BOUND), any -> false)))
        .isEqualTo("HostLost");
  }

  @Test
  void adoptsThePredecessorsHostWithoutTouchingItsImage() {
    Metal3Host host = provision(claim, register("a", 8)).orElseThrow();
    HostClaim successor = new HostClaim(claim.key(), "next-uid", claim.spec());
    patiently()
        .until(
            () ->
                finder
                    .find(successor, Optional.empty(), any -> false)
                    .equals(new HostFinder.Held(host)));
    assertThat(finder.held(successor, Optional.empty()))
        .as("a clean-up wipes only what it has adopted")
        .isEmpty();
    Metal3Host adopted = metal3.adopt(host, successor.asConsumer(), successor.spec()).orElseThrow();
    assertThat(successor.holds(adopted)).isTrue();
    assertThat(adopted.imaging()).isEqualTo(host.imaging());
  }

  @Test
  void picksTheSmallestHostThatFits() {
    register("big", 64);
    register("tiny", 2);
    Metal3Host fit = register("fit", 8);
    assertThat(
            finder.find(
                HostFixtures.claim(
                    rack, "uid", new HostSelector(Map.of("rack", rack), List.of(), 4, "8Gi", null)),
                Optional.empty(),
                any -> false))
        .isEqualTo(new HostFinder.Free(fit));
  }

  @Test
  void leavesAHostAsItFoundIt() {
    Metal3Host host = register("a", 8);
    assertThat(
            provision(claim, host)
                .flatMap(held -> metal3.deprovision(held, held.cleaningMode()))
                .flatMap(metal3::release))
        .isPresent();
    JsonNode stored =
        Json.read(
            client.raw("/apis/metal3.io/v1alpha1/namespaces/default/baremetalhosts/" + host.name()),
            JsonNode.class);
    assertThat(stored.path("spec")).isEqualTo(HostFixtures.available("a", 8).path("spec"));
    assertThat(stored.at("/metadata/annotations")).isEmpty();
  }

  @Test
  void writesWhatMetal3sOwnSchemaAccepts() throws IOException {
    String corpus = System.getenv("SLIPWAY_CORPUS");
    assumeTrue(corpus != null, "SLIPWAY_CORPUS is not set");
    Metal3Host host = register("a", 8);
    JsonNode real =
        Documents.read(Files.readString(Path.of(corpus, "metal3", "metal3.io_baremetalhosts.yaml")))
            .get(0)
            .content();
    ObjectNode strict = (ObjectNode) Documents.read(HostFixtures.CRD).get(0).content();
    strict
        .withObject("/spec/versions/0/schema/openAPIV3Schema/properties")
        .set("spec", real.at("/spec/versions/0/schema/openAPIV3Schema/properties/spec"));
    client.resource(Json.text(strict)).update();
    patiently()
        .until(
            () ->
                Json.read(client.raw("/openapi/v3/apis/metal3.io/v1alpha1"), JsonNode.class)
                        .findValue("rootDeviceHints")
                    != null);
    Metal3Host written = provision(claim, host).orElseThrow();
    assertThat(written.imaging()).isEqualTo(claim.imaging());
    assertThat(claim.holds(written)).isTrue();
  }

  @Test
  void saysSoWhileTheApiServerIsAwayAndForgetsNoHost() {
    Metal3Host host = register("a", 8);
    kubernetes.controlPlane().stopApiServer();
    try {
      awaitOutage("ManagementClusterUnavailable");
      assertThat(cache.get(host.ref())).isPresent();
    } finally {
      kubernetes.controlPlane().startApiServer();
    }
    awaitOutage(null);
    register("later", 8);
  }

  private Metal3Host register(String name, int cpus) {
    ObjectNode host = HostFixtures.available(rack + name, cpus);
    host.withObject("/metadata/labels").put("rack", rack);
    client.raw(
        "/apis/metal3.io/v1alpha1/namespaces/default/baremetalhosts", "POST", Json.text(host));
    return patiently()
        .until(() -> cache.get(new ObjectRef(rack + name, "default")), Optional::isPresent)
        .orElseThrow();
  }

  private static Optional<Metal3Host> provision(HostClaim taker, Metal3Host host) {
    return metal3.provision(
        host, taker.asConsumer(), taker.spec(), ConfigDrives.driveOf(taker, host.ref()));
  }

  private static Optional<HostBinding> intent(Metal3Host host, HostBinding.Stage stage) {
    return Optional.of(new HostBinding(host.ref(), host.resourceVersion(), null, stage, 0));
  }

  private static String reason(HostFinder.Found found) {
    return ((HostFinder.None) found).report().readiness().reason();
  }

  private static void awaitOutage(String reason) {
    patiently()
        .until(() -> cache.outage().map(Obstacle::reason).equals(Optional.ofNullable(reason)));
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofMinutes(1));
  }
}
