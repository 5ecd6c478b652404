package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.preview.Preview.Change;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PreviewTest extends SyncFixture {
  private static final String LOGIN =
      "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {user: admin, password: hunter2}}";

  @Test
  void listsWhatAProposedSourceWouldChangeAndChangesNothing() {
    TestApplication shop = synced(configMap("a"), configMap("same"), configMap("old"));
    assertThat(shop.preview(shop.source)).isEmpty();

    List<Change> changes =
        shop.preview(
            inline(
                configMap("a").replace("blue", "red"),
                configMap("same"),
                configMap("new"),
                configMap("Not_A_Name"),
                job("migrate", "slipway.dev/hook: pre-sync")));

    assertThat(lines(changes))
        .containsExactly(
            "create migrate", "fail Not_A_Name", "update a", "create new", "delete old");
    assertThat(changes.get(2).diff())
        .contains("--- live", "@@", "-  colour: blue", "+  colour: red")
        .doesNotContain("slipway.dev");
    assertThat(colourOf("a")).isEqualTo("blue");
    assertThat(exists("new")).isFalse();
  }

  @Test
  void showsWhichKeysOfASecretChangeAndNoValue() {
    cluster.create(
        TestCluster.SECRET,
        ns,
        "kubectl-client-side-apply",
        LOGIN.replace(
            "name: login",
            "name: login, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}"));
    TestApplication shop =
        application("shop", inline(LOGIN.replace("hunter2", "swordfish, token: abcdef")));

    List<Change> changes = new ArrayList<>(shop.preview(shop.source));
    assertThat(
            changes
                .get(0)
                .diff()
                .lines()
                .filter(line -> line.matches("[-+] .*"))
                .map(line -> line.replaceAll("['\" ]", "")))
        .containsExactly("-password:***(before)", "+password:***(after)", "+token:***");

    shop.wake();
    changes.addAll(shop.preview(null));
    changes.addAll(shop.preview(inline(LOGIN.replace("login", "other"))));
    assertThat(changes).hasSize(4);
    Stream.of("admin", "hunter2", "swordfish", "abcdef")
        .forEach(
            value ->
                assertThat(changes.toString())
                    .doesNotContain(
                        value, Base64.getEncoder().encodeToString(value.getBytes(UTF_8))));
  }

  @Test
  void showsDriftAndFieldsThatWereAddedByHand() {
    TestApplication shop = synced(configMap("a"));
    shop.policy = TestApplication.policy(true, false, Duration.ofMinutes(1));
    cluster.patch(CONFIG_MAP, ns, "a", "data: {colour: red, extra: field}");
    shop.awaitReason("Drifted");

    Change change = shop.preview(shop.source).get(0);
    assertThat(change.diff()).contains("-  colour: red", "+  colour: blue", "-  extra: field");
  }

  @Test
  void listsHeldPrunesAndWhatADeletionWouldTake() {
    String[] many =
        IntStream.range(0, 12)
            .mapToObj(i -> configMap("c" + i, i == 0 ? "slipway.dev/prune: 'false'" : ""))
            .toArray(String[]::new);
    TestApplication shop = synced(many);

    assertThat(lines(shop.preview(inline(many[0]))))
        .hasSize(11)
        .allMatch(line -> line.startsWith("held"));
    assertThat(lines(shop.preview(null))).hasSize(11).allMatch(line -> line.startsWith("delete"));
  }

  @Test
  void aNewApplicationCreatesEverythingWithOrWithoutItsNamespaceAndCluster() {
    TestApplication shop = application("shop", inline(configMap("a"), LOGIN));
    assertThat(lines(shop.preview(shop.source))).containsExactly("create a", "create login");
    shop.access =
        new ClusterAccess.Denied(
            Outcome.Reason.NO_BINDING,
            new Obstacle("ClusterNotFound", "It is not there", "Apply it."));
    assertThat(lines(shop.preview(shop.source))).containsExactly("create a", "create login");
  }

  private static List<String> lines(List<Change> changes) {
    return changes.stream()
        .map(
            change ->
                change.impact().wireName() + " " + change.ref().name().replaceFirst(".*/", ""))
        .toList();
  }
}
