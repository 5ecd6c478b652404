package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import dev.slipway.model.kinds.application.ApplicationStatus.SyncState;
import dev.slipway.model.yaml.Documents;
import dev.slipway.reconciler.status.ApplicationPhases;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ApplyTest extends SyncFixture {
  private static final String SECOND_WAVE = "argocd.argoproj.io/sync-wave: '1'";

  @Test
  void aSecondSyncMakesNoCallAndANewCommitWritesOnlyWhatChanged() throws Exception {
    repository.write("deploy/a.yaml", configMap("a")).write("deploy/more/b.yml", configMap("b"));
    String first = repository.commit();
    TestApplication shop = application("shop", git());
    shop.wake();
    shop.awaitChanges("created a", "created b");
    assertThat(shop.status())
        .extracting(ApplicationStatus::revision, ApplicationStatus::sync, ApplicationStatus::health)
        .containsExactly(first, SyncState.SYNCED, HealthState.HEALTHY);

    cluster.calls.clear();
    shop.sync();
    assertThat(shop.last().changes()).isEmpty();
    assertThat(shop.last().planned()).isEqualTo(2);
    assertThat(cluster.calls).isEmpty();

    repository.write("deploy/a.yaml", configMap("a").replace("blue", "red")).commit();
    shop.sync();
    assertThat(shop.last().changes()).containsExactly("updated a");
    assertThat(cluster.calls).hasSize(1);
  }

  @Test
  void findsANewCommitAtTheInterval() throws Exception {
    repository.write("deploy/a.yaml", configMap("a")).commit();
    TestApplication shop = application("shop", git());
    shop.policy =
        new ApplicationSpec.Sync(
            true,
            true,
            false,
            Duration.ofMillis(200),
            shop.policy.timeout(),
            shop.policy.pruneLimit());
    shop.wake();
    shop.awaitChanges("created a");
    repository.write("deploy/b.yaml", configMap("b")).commit();
    shop.awaitChanges("created b");
    assertThat(shop.last().trigger()).isEqualTo("commit");
  }

  @Test
  void aWaveWaitsForTheOneBeforeEvenPastItsTimeout() {
    TestApplication shop =
        application("shop", inline(deployment("web"), configMap("late", SECOND_WAVE)));
    shop.policy = TestApplication.policy(true, true, Duration.ofMillis(300));
    shop.wake();
    assertThat(shop.last().changes()).containsExactly("created web", "dependency-failed late");
    shop.awaitReason("WaveTimedOut");
    assertThat(shop.report.readiness().message()).contains("Wave 0", "Deployment " + ns + "/web");
    assertThat(exists("late")).isFalse();

    cluster.finishRollout(ns, "web");
    shop.awaitReason("Ready");
    shop.awaitChanges("created late");
  }

  @Test
  void aDefinitionAndItsObjectsNeedOneSyncAndAnUnknownKindStopsNothing() {
    String definition =
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.acme.io}
        spec:
          group: acme.io
          scope: Cluster
          names: {kind: Widget, plural: widgets}
          versions:
            - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: %s}}}
        """
            .formatted("x".repeat(300_000));
    TestApplication shop =
        application(
            "shop",
            inline(
                "{apiVersion: acme.io/v1, kind: Widget, metadata: {name: w}}",
                "{apiVersion: other.io/v1, kind: Gadget, metadata: {name: g}}",
                definition,
                configMap("late", SECOND_WAVE)));
    shop.wake();
    shop.until(() -> exists("late"));
    shop.awaitReason("UnsupportedKind");
    assertThat(shop.results.stream().flatMap(result -> result.changes().stream()))
        .contains("created widgets.acme.io", "created w", "unsupported-kind g");
  }

  @Test
  void anObjectDeclaredTwiceStopsTheWholeCommitAndQuotedTextStaysText() throws Exception {
    repository.write("deploy/a.yaml", configMap("a").replace("blue", "'on'"));
    repository.write("deploy/one.yaml", configMap("twice"));
    repository.write("deploy/two.yaml", configMap("twice")).commit();
    TestApplication shop = application("shop", git());
    shop.wake();
    shop.until(() -> shop.report.phase().equals(ApplicationPhases.FAILED));
    assertThat(shop.report.readiness().message()).contains("one.yaml", "two.yaml");
    assertThat(exists("a")).isFalse();

    repository.remove("deploy/two.yaml").commit();
    shop.sync();
    assertThat(colourOf("a")).isEqualTo("on");
  }

  @Test
  void nothingNewIsAppliedBeforeADependencyIsReady() {
    TestApplication shop = application("shop", inline(configMap("a")));
    shop.dependOnUnready();
    shop.wake();
    shop.awaitReason("WaitingForDependency");
    assertThat(shop.last().changes()).containsExactly("dependency-failed a");
    shop.dependsOn = List.of();
    shop.wake();
    shop.awaitChanges("created a");
  }

  @Test
  void anotherApplicationsObjectIsAConflictUntilThatOneIsGone() {
    TestApplication shop = synced(configMap("a"));
    TestApplication rival = application("rival", inline(configMap("a").replace("blue", "red")));
    rival.wake();
    rival.awaitReason("OwnershipConflict");
    assertThat(rival.report.readiness().message()).contains("default/shop");
    assertThat(colourOf("a")).isEqualTo("blue");

    rival.hideFromOthers();
    shop.hideFromOthers();
    rival.wake();
    rival.awaitReason("Ready");
    shop.awaitReason("OwnershipConflict");
    assertThat(colourOf("a")).isEqualTo("red");
  }

  @Test
  void textArrivesAsItWasWritten() {
    String awkward = "on \u0085 \u007f \u2028 / \\ é \uD83D\uDE00";
    ObjectNode object = (ObjectNode) Documents.read(configMap("a")).get(0).content();
    object.putObject("data").put("colour", awkward);
    application("shop", new ApplicationSpec.Source(null, null, null, List.of(object))).wake();
    assertThat(colourOf("a")).isEqualTo(awkward);
  }

  @Test
  void anInlineSecretIsFetchedAndItsValueShowsNowhere() {
    String secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter2}}";
    new ManagementCluster(cluster.kubectl)
        .createSecret(
            ManagementCluster.ownSecret(
                "default",
                ns,
                Map.of(),
                Map.of("object", Json.text(Documents.read(secret).get(0).content()))));
    TestApplication shop =
        synced(
            "{apiVersion: v1, kind: Secret, metadata: {name: login, annotations: {slipway.dev/moved-to: %s}}}"
                .formatted(ns));
    JsonNode live = cluster.get(SECRET, ns, "login");
    assertThat(live.at("/data/password").asText()).isEqualTo("aHVudGVyMg==");
    assertThat(shop.stored() + shop.results + live.path("metadata"))
        .doesNotContain("hunter2", "aHVudGVyMg", Digests.of(live.path("data")).substring(0, 16));
  }

  @Test
  void theServersWordsAboutASecretAreWithheld() {
    TestApplication shop =
        application(
            "shop",
            inline(
                "{apiVersion: v1, kind: Secret, metadata: {name: login}, type: {password: hunter2}}"));
    shop.wake();
    shop.awaitReason("ApplyFailed");
    assertThat(shop.report.toString() + shop.results)
        .contains("withheld")
        .doesNotContain("hunter2");
  }
}
