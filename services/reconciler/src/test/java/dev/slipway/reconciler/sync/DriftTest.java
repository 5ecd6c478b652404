package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static dev.slipway.reconciler.sync.TestCluster.DEPLOYMENT;
import static dev.slipway.reconciler.sync.TestCluster.SECRET;
import static dev.slipway.reconciler.sync.TestCluster.SERVICE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus.SyncState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DriftTest extends SyncFixture {
  private static final String LOGIN =
      "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: one}}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "data: {colour: red}",
        "data: {colour: null}",
        "data: {extra: field}",
        "metadata: {labels: {slipway.dev/application-uid: null}}",
        "metadata: {annotations: null}"
      })
  void anEditIsHealedByWritingOnlyThatObject(String edit) {
    TestApplication shop = synced(configMap("a"), configMap("b"));
    cluster.calls.clear();
    cluster.patch(CONFIG_MAP, ns, "a", edit);
    shop.awaitChanges("updated a");
    shop.wake();

    assertThat(shop.results).hasSize(2);
    assertThat(shop.last().trigger()).isEqualTo("drift");
    assertThat(shop.last().planned()).isEqualTo(2);
    assertThat(cluster.writes()).allMatch(write -> write.endsWith("/configmaps/a"));
    JsonNode healed = cluster.get(CONFIG_MAP, ns, "a");
    assertThat(healed.path("data")).hasToString("{\"colour\":\"blue\"}");
    assertThat(OwnerMark.of(healed)).isEqualTo(new OwnerMark(shop.uid, "default/shop"));
  }

  @Test
  void aDeletedObjectIsMadeAgain() {
    TestApplication shop = synced(configMap("a"), configMap("b"));
    cluster.delete(CONFIG_MAP, ns, "b");
    shop.awaitChanges("created b");
    assertThat(shop.last().trigger()).isEqualTo("drift");
  }

  @Test
  void anEditedListKeyLeavesNoSecondItem() {
    TestApplication shop =
        synced(
            "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: 80}]}}");
    cluster.patch(SERVICE, ns, "web", "spec: {ports: [{name: http, port: 81}]}");
    shop.awaitChanges("updated web");
    assertThat(cluster.get(SERVICE, ns, "web").at("/spec/ports").findValuesAsText("port"))
        .containsExactly("80");
  }

  @Test
  void defaultsQuantitiesStatusAndOthersLabelsAreNoDriftButScalingIs() {
    TestApplication shop = application("shop", inline(deployment("web"), LOGIN));
    shop.wake();
    cluster.calls.clear();
    cluster.patch(DEPLOYMENT, ns, "web", "metadata: {labels: {team: blue}}");
    cluster.finishRollout(ns, "web");
    shop.awaitReason("Ready");
    assertThat(cluster.calls).isEmpty();

    cluster.kubectl.apps().deployments().inNamespace(ns).withName("web").scale(3);
    shop.awaitChanges("updated web");
    JsonNode healed = cluster.get(DEPLOYMENT, ns, "web");
    assertThat(healed.at("/spec/replicas").asInt()).isEqualTo(1);
    assertThat(healed.at("/metadata/labels/team").asText()).isEqualTo("blue");
  }

  @Test
  void aSecretIsHealedAndFollowsItsSource() {
    TestApplication shop = synced(LOGIN);
    cluster.patch(SECRET, ns, "login", "stringData: {password: other}");
    shop.awaitChanges("updated login");
    assertThat(cluster.get(SECRET, ns, "login").at("/data/password").asText()).isEqualTo("b25l");
    shop.source = inline(LOGIN.replace("one", "two"));
    shop.restartOn(newEngine());
    assertThat(cluster.get(SECRET, ns, "login").at("/data/password").asText()).isEqualTo("dHdv");
  }

  @Test
  void withoutSelfHealDriftIsReportedUntilItIsUndoneOrSynced() {
    TestApplication shop = synced(configMap("a"));
    shop.policy = TestApplication.policy(true, false, Duration.ofMinutes(1));
    cluster.patch(CONFIG_MAP, ns, "a", "data: {colour: red}");
    shop.awaitChanges("filtered a");
    assertThat(shop.status().sync()).isEqualTo(SyncState.OUT_OF_SYNC);
    shop.restartOn(newEngine());
    assertThat(colourOf("a")).isEqualTo("red");

    cluster.patch(CONFIG_MAP, ns, "a", "data: {colour: blue}");
    shop.awaitReason("Ready");
    cluster.patch(CONFIG_MAP, ns, "a", "data: {colour: green}");
    shop.awaitReason("Drifted");
    shop.sync();
    assertThat(colourOf("a")).isEqualTo("blue");
  }

  @Test
  void aRestartRewritesNothingAndPublishesNothing() throws Exception {
    repository.write("deploy/a.yaml", configMap("a")).write("deploy/login.yaml", LOGIN).commit();
    TestApplication shop = application("shop", git());
    shop.wake();
    shop.awaitChanges("created a", "created login");
    cluster.calls.clear();
    shop.restartOn(newEngine());
    assertThat(shop.report.readiness().holds()).isTrue();
    assertThat(shop.results).hasSize(1);
    shop.sync();
    assertThat(cluster.writes()).isEmpty();
  }

  @Test
  void healingGoesOnWhileTheNewestCommitIsBroken() throws Exception {
    String good = repository.write("deploy/a.yaml", configMap("a")).commit();
    TestApplication shop = application("shop", git());
    shop.wake();
    shop.awaitReason("Ready");
    repository.write("deploy/a.yaml", "kind: [").commit();
    shop.askForSync();
    shop.awaitReason("InvalidSource");
    shop.restartOn(newEngine());
    cluster.delete(CONFIG_MAP, ns, "a");
    shop.until(() -> exists("a"));
    shop.awaitReason("InvalidSource");
    assertThat(shop.status().revision()).isEqualTo(good);
  }

  @Test
  void restoredProgressDoesNotTakeObjectsBackToItsRevision() throws Exception {
    repository
        .write("deploy/a.yaml", configMap("a"))
        .write("deploy/b.yaml", configMap("b"))
        .commit();
    TestApplication shop = application("shop", git());
    shop.wake();
    shop.awaitReason("Ready");
    String backup = shop.stored();
    repository.write("deploy/b.yaml", "").commit();
    shop.sync();
    shop.until(() -> !exists("b") && shop.status().history().size() == 2);

    cluster.calls.clear();

    shop.restartOn(newEngine(), newer -> backup);
    shop.sync();

    assertThat(exists("b")).isFalse();
    assertThat(cluster.writes())
        .noneMatch(write -> write.startsWith("PATCH") && write.contains("/configmaps/b"));
  }

  @Test
  void aSilentGitServerDoesNotDelayHealing() throws IOException {
    TestApplication shop = synced(configMap("a"));
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String url = "http://127.0.0.1:" + silent.getLocalPort() + "/shop.git";
      shop.source = ApplicationSpec.Source.of(ApplicationSpec.Git.of(url, null, null));
      shop.wake();
      cluster.patch(CONFIG_MAP, ns, "a", "data: {colour: red}");
      shop.awaitChanges("updated a");
      assertThat(shop.report.readiness().reason()).isEqualTo("Fetching");
    }
  }
}
