package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CLAIM;
import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static dev.slipway.reconciler.sync.TestCluster.DEPLOYMENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.kube.api.ResourceType;
import dev.slipway.model.preview.Preview;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Objects that hold data, and the order in which objects are deleted and created. */
class DataProtectionTest extends SyncFixture {
  private static final String DISK =
      "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
  private static final String FINALIZED = "metadata: {finalizers: [example.com/operator], ";

  @Test
  void aVolumeAndAStatefulSetThatDeletesItsClaimsAreHeld() {
    String set =
        deployment("db")
            .replace("Deployment", "StatefulSet")
            .replace("replicas: 1", "persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}");
    String volume =
        "{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /x}}}"
            .formatted(ns);
    TestApplication shop = application("shop", inline(configMap("a"), set, volume));
    shop.wake();

    assertThat(shop.preview(inline(configMap("a"))))
        .extracting(Preview.Change::impact)
        .containsExactly(Preview.Impact.HELD, Preview.Impact.HELD);
    shop.source = inline(configMap("a"));
    shop.wake();

    assertThat(shop.report.held().summary())
        .contains("PersistentVolume " + ns + " (a volume)", "StatefulSet " + ns + "/db (a volume)");
    assertThat(shop.last().changes()).containsExactlyInAnyOrder("filtered db", "filtered " + ns);
  }

  @Test
  void soIsWhateverOwnsAClaimAtAnyRemoveAndASecretThatAControllerFilled() {
    TestApplication shop =
        synced(
            configMap("a"),
            configMap("cluster"),
            "{apiVersion: v1, kind: Secret, metadata: {name: key}}");
    cluster.create(CONFIG_MAP, ns, "operator", ownedBy("cluster", configMap("instance")));
    cluster.create(CLAIM, ns, "operator", ownedBy("instance", DISK));
    cluster.apply(
        ns, "operator", "{apiVersion: v1, kind: Secret, metadata: {name: key}, data: {key: eA==}}");

    shop.source = inline(configMap("a"));
    shop.wake();

    shop.until(
        () ->
            shop.report.held() != null
                && shop.report.held().summary().contains("/key (a generated key)"));
    assertThat(shop.report.held().summary()).contains("/cluster (the claim disk)");
  }

  @Test
  void aStatefulSetThatDeletesTheClaimsOfItsPodsIsScaledDownOnlyAfterApproval() {
    ResourceType sets = new ResourceType("apps/v1", "StatefulSet", "statefulsets", true);
    String set =
        """
        {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: %s, selector: {matchLabels: {app: db}},
         template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: none}]}},
         persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [%s]}}""";
    TestApplication shop = application("shop", inline(set.formatted(2, DISK)));
    shop.wake();
    shop.source = inline(set.formatted(3, DISK));
    shop.wake();

    shop.source = inline(set.formatted(1, DISK));
    assertThat(shop.preview(shop.source))
        .extracting(Preview.Change::impact)
        .containsExactly(Preview.Impact.HELD);
    shop.wake();
    assertThat(shop.report.held().summary()).endsWith("delete the claims of 2 of the 3 Pods");
    assertThat(cluster.get(sets, ns, "db").at("/spec/replicas").asInt()).isEqualTo(3);

    shop.approve();
    shop.until(() -> cluster.get(sets, ns, "db").at("/spec/replicas").asInt() == 1);
  }

  @Test
  void aClaimIsReplacedOnlyAfterApproval() {
    String disk =
        DISK.replace("name: disk", "name: disk, annotations: {slipway.dev/replace: 'true'}");
    TestApplication shop = application("shop", inline(disk));
    shop.wake();
    shop.source = inline(disk.replace("ReadWriteOnce", "ReadWriteMany"));
    assertThat(shop.preview(shop.source))
        .extracting(Preview.Change::impact)
        .containsExactly(Preview.Impact.HELD);
    shop.wake();
    assertThat(shop.report.readiness().reason()).isEqualTo("ReplacementHeld");
    assertThat(cluster.get(CLAIM, ns, "disk").path("metadata").has("deletionTimestamp")).isFalse();

    shop.approve();
    shop.until(() -> cluster.get(CLAIM, ns, "disk").path("metadata").has("deletionTimestamp"));
    cluster.patch(CLAIM, ns, "disk", "metadata: {finalizers: []}");

    shop.until(
        () -> cluster.get(CLAIM, ns, "disk").path("spec").toString().contains("ReadWriteMany"));
  }

  @ParameterizedTest
  @CsvSource({"1, true", "1, false", "0, true"})
  void anOperatorStaysUntilWhatItFinalizesIsGoneAndOneApprovalCoversBoth(
      int wave, boolean deletion) {
    TestApplication shop =
        synced(
            configMap("a"),
            configMap("operator", "argocd.argoproj.io/sync-options: Prune=confirm"),
            configMap("thing", "slipway.dev/wave: '" + wave + "'")
                .replace("metadata: {", FINALIZED));
    if (deletion) {
      shop.delete();
    } else {
      shop.source = inline(configMap("a"));
      shop.wake();
    }
    shop.approve();
    shop.restartOn(newEngine());

    assertThat(shop.report.readiness().message())
        .startsWith("ConfigMap " + ns + "/thing is still being deleted");
    assertThat(exists("operator")).isTrue();
    cluster.patch(CONFIG_MAP, ns, "thing", "metadata: {finalizers: []}");
    shop.awaitReason(deletion ? "Deleted" : "Ready");
    assertThat(exists("operator")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"WaitForFirstConsumer, true", "Immediate, false"})
  void aClaimThatWaitsForItsConsumerDoesNotHoldItUp(String mode, boolean goesOn) {
    cluster.apply(
        ns,
        "admin",
        "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: none, volumeBindingMode: %s}"
            .formatted(ns, mode));
    String disk =
        DISK.replace("spec: {", "spec: {storageClassName: " + ns + ", ")
            .replace("name: disk", "name: disk, annotations: {slipway.dev/wave: '-1'}");

    application("shop", inline(disk, deployment("web"))).wake();

    assertThat(cluster.get(DEPLOYMENT, ns, "web").isObject()).isEqualTo(goesOn);
  }

  private String ownedBy(String configMap, String object) {
    return object.replace(
        "metadata: {",
        "metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %s, uid: %s}], "
            .formatted(configMap, cluster.uid(CONFIG_MAP, ns, configMap)));
  }
}
