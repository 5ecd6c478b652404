package dev.slipway.talos.backup;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.EtcdBackup;
import dev.slipway.process.Threads;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.ClusterReason;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/**
 * Takes each Cluster's snapshots on schedule. A failure is a condition, and never stops the
 * Cluster.
 */
@Singleton
class SnapshotScheduler {
  static final Duration TRANSFER_LIMIT = Duration.ofMinutes(30);
  private static final String BACKED_UP = "BackedUp";
  private static final Duration RETRY = Duration.ofSeconds(20);

  /** The last rotation, and the settings that it ran with. */
  private record Last(EtcdBackup settings, TransferJobs.Result<SnapshotArchive.Rotation> result) {
    Instant next() {
      return result.value().map(SnapshotArchive.Rotation::next).orElse(result.at().plus(RETRY));
    }
  }

  private final SnapshotStores stores;
  private final TransferJobs<SnapshotArchive.Rotation> jobs =
      new TransferJobs<>(Executors.newFixedThreadPool(4, Threads.named("etcd-snapshots")));
  private final Map<ResourceKey, Last> rotations = new ConcurrentHashMap<>();

  SnapshotScheduler(SnapshotStores stores) {
    this.stores = stores;
  }

  Report advance(BackupTarget cluster, ResultRecorder recorder, Report report, Runnable wake) {
    Optional<Last> last =
        Optional.ofNullable(rotations.get(cluster.key()))
            .filter(rotation -> rotation.settings().equals(cluster.settings()));
    if (last.filter(rotation -> Instant.now().isBefore(rotation.next())).isEmpty()) {
      Optional<TransferJobs.Result<SnapshotArchive.Rotation>> ended =
          jobs.poll(cluster.key(), cluster.settings(), () -> take(cluster), wake);
      if (ended.isEmpty()) {
        Obstacle checking = ClusterReason.CHECKING.because("Looking whether a snapshot is due");
        return last.map(rotation -> describe(rotation, report))
            .orElseGet(() -> report.withCondition(BACKED_UP, false, checking));
      }
      jobs.forget(cluster.key());
      record(cluster, ended.get(), recorder);
      last = Optional.of(new Last(cluster.settings(), ended.get()));
      rotations.put(cluster.key(), last.get());
    }
    Last rotation = last.orElseThrow();
    Duration wait = Duration.between(Instant.now(), rotation.next());
    return describe(rotation, report).recheckAfter(wait.isNegative() ? Duration.ZERO : wait);
  }

  void forget(ResourceKey key) {
    jobs.forget(key);
    rotations.remove(key);
  }

  private SnapshotArchive.Rotation take(BackupTarget cluster) throws IOException {
    try (SnapshotArchive snapshots = stores.open(cluster)) {
      return snapshots.takeIfDue(
          cluster.settings(),
          Instant.now(),
          out -> {
            BackupTarget.Node healthy =
                cluster
                    .firstHealthy()
                    .orElseThrow(() -> new IOException("no control plane has a healthy etcd"));
            try (TalosClient node =
                new TalosNodes(cluster.bundle()).connect(healthy.address(), TRANSFER_LIMIT)) {
              node.snapshotEtcd(out);
            }
          });
    }
  }

  private static void record(
      BackupTarget cluster,
      TransferJobs.Result<SnapshotArchive.Rotation> result,
      ResultRecorder recorder) {
    SnapshotArchive.Rotation rotation = result.value().orElse(null);
    if (rotation != null && rotation.taken()) {
      recorder.applied(item(cluster, rotation.newest()), Outcome.Change.CREATED, null);
      rotation.deleted().forEach(name -> recorder.pruned(item(cluster, name), true));
    }
  }

  private static ApplyRef item(BackupTarget cluster, String snapshot) {
    return ApplyRef.of("EtcdSnapshot", "talos.dev", cluster.key().namespace(), snapshot);
  }

  private static Report describe(Last last, Report report) {
    SnapshotArchive.Rotation rotation = last.result().value().orElse(null);
    Obstacle why =
        rotation == null
            ? ClusterReason.SNAPSHOT_FAILED.because(
                "A snapshot is due, but " + last.result().failure())
            : ClusterReason.SNAPSHOT_STORED.because(
                "The newest of %s snapshots is %s".formatted(rotation.kept(), rotation.newest()));
    return report.withCondition(BACKED_UP, rotation != null, why);
  }
}
