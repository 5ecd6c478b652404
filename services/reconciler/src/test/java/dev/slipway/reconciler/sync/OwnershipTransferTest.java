package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CLAIM;
import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.kube.fields.OwnerMark;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnershipTransferTest extends SyncFixture {
  private static final String DISK =
      "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";

  @ParameterizedTest
  @ValueSource(strings = {"giver", "taker"})
  void aMovedObjectKeepsItsUidWhicheverApplicationSyncsFirst(String first) throws Exception {
    repository.write("giver/a.yaml", configMap("a")).write("taker/b.yaml", configMap("b"));
    repository
        .write("giver/disk.yaml", DISK)
        .write("giver/notes.yaml", configMap("notes"))
        .commit();
    TestApplication giver = application("giver", git("giver"));
    TestApplication taker = application("taker", git("taker"));
    giver.sync();
    taker.sync();
    List<String> uids =
        List.of(cluster.uid(CLAIM, ns, "disk"), cluster.uid(CONFIG_MAP, ns, "notes"));

    repository.remove("giver/disk.yaml").remove("giver/notes.yaml");
    repository
        .write("taker/disk.yaml", DISK)
        .write("taker/notes.yaml", configMap("notes"))
        .commit();
    (first.equals("giver") ? giver : taker).askForSync();

    taker.until(() -> taker.changes().containsAll(List.of("updated disk", "updated notes")));
    giver.awaitReason("Ready");
    assertThat(List.of(cluster.uid(CLAIM, ns, "disk"), cluster.uid(CONFIG_MAP, ns, "notes")))
        .isEqualTo(uids);
    assertThat(OwnerMark.of(cluster.get(CLAIM, ns, "disk")).uid()).isEqualTo(taker.uid);
    assertThat(giver.results.toString()).contains("it has moved to the Application default/taker");
  }

  @Test
  void anObjectThatMovesToABrokenApplicationWaitsForIt() throws Exception {
    repository.write("giver/a.yaml", configMap("a")).write("taker/b.yaml", configMap("b"));
    repository.write("giver/notes.yaml", configMap("notes")).commit();
    TestApplication giver = application("giver", git("giver"));
    TestApplication taker = application("taker", git("taker"));
    giver.sync();
    taker.sync();
    String uid = cluster.uid(CONFIG_MAP, ns, "notes");

    repository.remove("giver/notes.yaml").write("taker/notes.yaml", configMap("notes"));
    repository.write("taker/typo.yaml", "kind: [").commit();
    giver.askForSync();
    giver.awaitReason("PruneHeld");
    assertThat(giver.report.held().summary()).contains("taker has not read this commit");

    repository.remove("taker/typo.yaml").commit();
    taker.askForSync();
    taker.until(() -> taker.changes().contains("updated notes"));
    giver.awaitReason("Ready");
    assertThat(cluster.uid(CONFIG_MAP, ns, "notes")).isEqualTo(uid);
  }

  @Test
  void aPruneBesideARolledBackApplicationGoesAheadOnApproval() throws Exception {
    repository.write("giver/a.yaml", configMap("a")).write("other/b.yaml", configMap("b"));
    repository.write("giver/old.yaml", configMap("old")).commit();
    TestApplication giver = application("giver", git("giver"));
    TestApplication other = application("other", git("other"));
    giver.sync();
    other.sync();
    repository.remove("giver/old.yaml").write("other/c.yaml", configMap("c")).commit();
    other.sync();
    other.rollBack(null);
    other.until(
        () -> other.results.stream().anyMatch(result -> result.trigger().equals("rollback")));

    giver.askForSync();
    giver.awaitReason("PruneHeld");
    assertThat(exists("old")).isTrue();
    giver.approve();
    assertThat(exists("old")).isFalse();
  }

  @Test
  void aNamespaceStaysForAnotherApplicationsObjects() {
    String shared = ns + "-shared";
    String namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}".formatted(shared);
    TestApplication base = synced(namespace);
    TestApplication tenant = application("tenant", inline(configMap("a, namespace: " + shared)));
    tenant.wake();

    assertThat(base.preview(null)).isEmpty();
    base.delete();

    assertThat(base.last().changes()).containsExactly("filtered " + shared);
    assertThat(base.report.held()).isNull();
  }

  @Test
  void twoApplicationsCanSwapObjects() {
    TestApplication one = application("one", inline(configMap("a")));
    TestApplication two = application("two", inline(configMap("b")));
    one.wake();
    two.wake();

    one.source = inline(configMap("b"));
    two.source = inline(configMap("a"));
    one.wake();

    one.until(() -> one.changes().contains("updated b") && two.changes().contains("updated a"));
    assertThat(one.changes()).doesNotContain("pruned a");
    assertThat(two.changes()).doesNotContain("pruned b");
  }

  @Test
  void aDeletedApplicationLeavesWhatItsSuccessorDeclares() {
    TestApplication old = synced(configMap("a"), configMap("b"));
    TestApplication successor = application("successor", inline(configMap("a")));
    successor.wake();
    successor.awaitReason("OwnershipConflict");

    old.delete();

    successor.awaitChanges("updated a");
    old.until(() -> !exists("b"));
  }
}
