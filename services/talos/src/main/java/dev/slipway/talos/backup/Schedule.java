package dev.slipway.talos.backup;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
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
 * Keeps each Cluster's snapshots up with its schedule. A failure is a condition, and never stops
 * the Cluster.
 */
@Singleton
class Schedule {
  static final Duration TRANSFER_LIMIT = Duration.ofMinutes(30);
  private static final Duration RETRY = Duration.ofSeconds(20);

  /** The last turn of the schedule, and what it was for. */
  private record Last(EtcdBackup settings, Jobs.Result<Snapshots.Turn> result) {
    Instant next() {
      return result.value().map(Snapshots.Turn::next).orElse(result.at().plus(RETRY));
    }
  }

  private final Stores stores;
  private final Jobs<Snapshots.Turn> jobs =
      new Jobs<>(Executors.newFixedThreadPool(4, Threads.named("etcd-snapshots")));
  private final Map<ResourceKey, Last> turns = new ConcurrentHashMap<>();

  Schedule(Stores stores) {
    this.stores = stores;
  }

  Report advance(Subject cluster, ResultRecorder recorder, Report report, Runnable wake) {
    Optional<Last> last =
        Optional.ofNullable(turns.get(cluster.key()))
            .filter(turn -> turn.settings().equals(cluster.settings()));
    if (last.filter(turn -> Instant.now().isBefore(turn.next())).isEmpty()) {
      Optional<Jobs.Result<Snapshots.Turn>> ended =
          jobs.poll(cluster.key(), cluster.settings(), () -> take(cluster), wake);
      if (ended.isEmpty()) {
        return last.map(turn -> describe(turn, report))
            .orElseGet(
                () ->
                    report.withCondition(
                        "BackedUp",
                        false,
                        ClusterReason.CHECKING.because("Looking whether a snapshot is due")));
      }
      jobs.forget(cluster.key());
      record(cluster, ended.get(), recorder);
      last = Optional.of(new Last(cluster.settings(), ended.get()));
      turns.put(cluster.key(), last.get());
    }
    Last turn = last.orElseThrow();
    Duration wait = Duration.between(Instant.now(), turn.next());
    return describe(turn, report).recheckAfter(wait.isNegative() ? Duration.ZERO : wait);
  }

  void forget(ResourceKey key) {
    jobs.forget(key);
    turns.remove(key);
  }

  private Snapshots.Turn take(Subject cluster) throws IOException {
    try (Snapshots snapshots = stores.open(cluster)) {
      return snapshots.takeIfDue(
          cluster.settings(),
          Instant.now(),
          out -> {
            Subject.Node healthy =
                cluster.observe().stream()
                    .filter(node -> node.etcd() == Subject.Etcd.HEALTHY)
                    .findFirst()
                    .orElseThrow(() -> new IOException("no control plane has a healthy etcd"));
            try (TalosClient node =
                new TalosNodes(cluster.bundle()).connect(healthy.address(), TRANSFER_LIMIT)) {
              node.snapshotEtcd(out);
            }
          });
    }
  }

  private static void record(
      Subject cluster, Jobs.Result<Snapshots.Turn> result, ResultRecorder recorder) {
    result
        .value()
        .filter(Snapshots.Turn::taken)
        .ifPresent(
            turn -> {
              recorder.applied(item(cluster, turn.newest()), Outcome.Change.CREATED, null);
              turn.deleted().forEach(name -> recorder.pruned(item(cluster, name), true));
            });
  }

  private static ApplyRef item(Subject cluster, String snapshot) {
    return ApplyRef.of("EtcdSnapshot", "talos.dev", cluster.key().namespace(), snapshot);
  }

  private static Report describe(Last last, Report report) {
    return last.result()
        .value()
        .map(
            turn ->
                report.withCondition(
                    "BackedUp",
                    true,
                    ClusterReason.SNAPSHOT_STORED.because(
                        "The newest of %s snapshots is %s".formatted(turn.kept(), turn.newest()))))
        .orElseGet(
            () ->
                report.withCondition(
                    "BackedUp",
                    false,
                    ClusterReason.SNAPSHOT_FAILED.because(
                        "A snapshot is due, but " + last.result().failure())));
  }
}
