package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.application.ApplicationStatus.SyncState;
import dev.slipway.model.yaml.Documents;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PruneTest extends SyncFixture {
  private static final String CLAIM =
      """
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: disk}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      """;

  @Test
  void removingOneOfTwentyGoesThroughAndMostOfThemWaitsForApproval() {
    TestApplication shop = synced(configMaps(20));
    shop.source = inline(configMaps(19));
    shop.wake();
    assertThat(shop.last().changes()).containsExactly("pruned c19");

    shop.source = inline(configMaps(1));
    shop.wake();
    assertThat(shop.last().changes()).hasSize(18).allMatch(line -> line.startsWith("filtered"));
    assertThat(shop.report.held().items()).hasSize(18);
    assertThat(exists("c5")).isTrue();

    shop.approve();
    assertThat(shop.report.readiness().holds()).isTrue();
    assertThat(exists("c5")).isFalse();
  }

  @Test
  void anApprovalCoversOnlyTheObjectsThatWereShown() {
    TestApplication shop = synced(configMaps(20));
    shop.source = inline(configMaps(5));
    shop.wake();

    shop.approveAnd(() -> shop.source = inline(configMaps(1)));

    assertThat(shop.report.held().items()).hasSize(19);
    assertThat(List.of("c1", "c4", "c19")).allMatch(this::exists);
  }

  @Test
  void aMistypedPathIsAnErrorAndNeverAnEmptySet() throws Exception {
    repository.write("deploy/a.yaml", configMap("a")).commit();
    TestApplication shop = application("shop", git());
    shop.sync();

    shop.source = git("depoly");
    shop.wake();

    shop.until(() -> shop.report.readiness().message().contains("depoly"));
    assertThat(shop.report.held()).isNull();
    assertThat(exists("a")).isTrue();
  }

  @Test
  void aPathWithOnlyAReadmeIsHeld() throws Exception {
    repository.write("deploy/a.yaml", configMap("a")).commit();
    TestApplication shop = application("shop", git());
    shop.sync();
    repository.remove("deploy/a.yaml").write("deploy/README.md", "Moved.").commit();
    shop.sync();
    assertThat(shop.report.readiness().message()).contains("would remove everything");
    assertThat(exists("a")).isTrue();
  }

  @Test
  void prunesLastAndInReverseOrder() {
    TestApplication shop = synced(configMap("early"), configMap("late", "slipway.dev/wave: '5'"));
    cluster.calls.clear();
    shop.source = inline(configMap("new"));
    shop.wake();
    assertThat(cluster.writes().stream().map(call -> call.replaceFirst(" .*/", " ")))
        .containsExactly("PATCH new", "DELETE late", "DELETE early");
  }

  @Test
  void prunesNothingAfterAFailure() {
    TestApplication shop = synced(configMap("a"), configMap("b"));
    shop.source = inline(configMap("a"), configMap("Not_A_Name"));
    shop.wake();
    assertThat(shop.last().changes())
        .containsExactlyInAnyOrder("failed Not_A_Name", "dependency-failed b");
    assertThat(exists("b")).isTrue();
  }

  @Test
  void whatWorkedStaysUntilItsSuccessorIsHealthyOrAPersonNamesIt() {
    TestApplication shop = synced(configMap("a"), configMap("old"), configMap("named"));

    shop.source = inline(configMap("a"), deployment("web"));
    shop.wake();
    assertThat(shop.last().changes()).contains("dependency-failed old", "dependency-failed named");

    shop.sync("ConfigMap/named");
    assertThat(Stream.of("old", "named").filter(this::exists)).containsExactly("old");

    shop.sync();
    assertThat(exists("old")).isTrue();
    cluster.finishRollout(ns, "web");
    shop.until(() -> !exists("old"));
  }

  @Test
  void aHookThatIsLeftDoesNotHideThatEverythingElseGoes() {
    String hook = configMap("migrate", "slipway.dev/hook: pre-sync");
    TestApplication shop = synced(configMap("a"), hook);

    shop.source = inline(hook);
    shop.wake();

    shop.awaitReason("PruneHeld");
    assertThat(exists("a")).isTrue();
  }

  @Test
  void aKeptObjectKeepsItsNamespaceAndItsDefinition() {
    String other = ns + "-data";
    TestApplication shop =
        synced(
            "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}".formatted(other),
            """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: vaults.kept.example.com}
            spec:
              group: kept.example.com
              scope: Namespaced
              names: {kind: Vault, plural: vaults}
              versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
            """,
            """
            apiVersion: kept.example.com/v1
            kind: Vault
            metadata: {name: main, namespace: %s, annotations: {helm.sh/resource-policy: keep}}
            """
                .formatted(other));

    assertThat(shop.preview(null)).isEmpty();
    shop.delete();

    assertThat(shop.report.phase()).isEqualTo(Status.DELETED);
    assertThat(shop.last().changes())
        .containsExactlyInAnyOrder(
            "filtered main", "filtered " + other, "filtered vaults.kept.example.com");
  }

  @Test
  void leavesWhatLostItsMarkOrAsksToBeKept() {
    TestApplication shop =
        synced(configMap("a"), configMap("freed"), configMap("kept", "slipway.dev/prune: 'false'"));
    shop.policy = TestApplication.policy(false, true, Duration.ofMinutes(1));
    shop.source = inline(configMap("a"));
    shop.wake();
    assertThat(shop.last().changes()).containsExactly("filtered freed", "filtered kept");
    assertThat(shop.status().sync()).isEqualTo(SyncState.OUT_OF_SYNC);

    shop.runAfter(
        () -> {
          cluster.patch(CONFIG_MAP, ns, "freed", "metadata: {labels: null}");
          shop.policy = TestApplication.policy(true, true, Duration.ofMinutes(1));
        });
    shop.until(() -> shop.status().sync() == SyncState.SYNCED);
    shop.wake();
    assertThat(shop.last().changes()).containsExactly("not-prunable freed", "filtered kept");
    assertThat(List.of("freed", "kept")).allMatch(this::exists);
  }

  @Test
  void leavesACopyThatCarriesTheMarkButIsNotInTheInventory() {
    TestApplication shop = synced(configMap("a"));
    ObjectNode copy = (ObjectNode) Documents.read(configMap("copy")).get(0).content();
    copy.withObject("/metadata/labels").put(OwnerMark.LABEL, shop.uid);
    cluster.kubectl.raw("/api/v1/namespaces/" + ns + "/configmaps", "POST", Json.text(copy));
    shop.delete();
    assertThat(shop.report.phase()).isEqualTo(Status.DELETED);
    assertThat(exists("a")).isFalse();
    assertThat(exists("copy")).isTrue();
  }

  @Test
  void deletionWaitsForApprovalOfAClaimAndSparesTheTargetNamespace() {
    String namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}".formatted(ns);
    TestApplication shop = application("shop", inline(CLAIM, namespace));
    shop.wake();
    shop.delete();
    assertThat(shop.report.held().items()).containsExactly("PersistentVolumeClaim/" + ns + "/disk");
    shop.approve();
    assertThat(shop.report.phase()).isEqualTo(Status.DELETED);
    assertThat(shop.results.stream().flatMap(result -> result.changes().stream()))
        .contains("pruned disk");
    assertThat(cluster.get(ResourceType.NAMESPACE, "", ns).at("/status/phase").asText())
        .isEqualTo("Active");
  }

  @Test
  void deletionWithoutTheClusterWaitsOnlyIfSomethingWasApplied() {
    ClusterAccess gone =
        new ClusterAccess.Denied(
            Outcome.Reason.NO_BINDING, new Obstacle("ClusterNotFound", "It is gone", "Apply it."));
    TestApplication shop = synced(configMap("a"));
    shop.access = gone;
    shop.delete();
    assertThat(shop.report.readiness().advice())
        .contains("slipway delete application shop --orphan");

    TestApplication unborn = application("unborn", inline(configMap("b")));
    unborn.access = gone;
    unborn.wake();
    assertThat(unborn.last().changes()).containsExactly("no-binding b");
    unborn.delete();
    assertThat(unborn.report.phase()).isEqualTo(Status.DELETED);
  }

  private static String[] configMaps(int count) {
    return IntStream.range(0, count).mapToObj(i -> configMap("c" + i)).toArray(String[]::new);
  }
}
