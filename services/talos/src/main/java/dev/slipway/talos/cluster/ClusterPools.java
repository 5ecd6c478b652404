package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.talos.change.DisruptionBudget;
import dev.slipway.talos.status.ClusterReason;
import dev.slipway.talos.status.TalosStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a Cluster says of its MachinePools. A member is Ready with the versions that its pool pins,
 * so the Machines alone do not show whether the Cluster's spec has reached them.
 */
final class ClusterPools {
  private ClusterPools() {}

  static DisruptionBudget.Limits limits(Run<ClusterSpec, ?, ?> run, List<ClusterMachine> machines) {
    Map<String, Integer> pools = new HashMap<>();
    for (var pool : run.inCluster(Kinds.MACHINE_POOL, run.key().name())) {
      pool.details()
          .map(
              status ->
                  pool.spec()
                      .updatePolicy()
                      .unavailable(status.targetSize(), status.zones().size()))
          .ifPresent(limit -> pools.put(pool.name(), limit));
    }
    int workers = (int) machines.stream().filter(machine -> !machine.controlPlane()).count();
    return new DisruptionBudget.Limits(pools, run.spec().unavailableWorkers(workers));
  }

  /** The first pool that still has something to do about the Cluster's spec. */
  static Optional<Report> behind(Run<ClusterSpec, ?, ?> run) {
    return run.inCluster(Kinds.MACHINE_POOL, run.key().name()).stream()
        .filter(pool -> !pool.metadata().deleting())
        .filter(
            pool ->
                pool.details()
                    .filter(status -> status.clusterGeneration() >= run.metadata().generation())
                    .isEmpty())
        .findFirst()
        .map(
            pool ->
                Report.waiting(
                    TalosStatus.UPDATING,
                    ClusterReason.WAITING_FOR_POOLS.because(
                        "Waiting for MachinePool %s to bring its members to the Cluster's spec: %s"
                            .formatted(pool.name(), pool.readyCondition().message()),
                        pool.name())));
  }

  /** Reports members that a template or an opportunistic pool keeps on other versions. */
  static Report addTo(Report report, Run<ClusterSpec, ?, ?> run) {
    List<String> pinned =
        run.inCluster(Kinds.MACHINE, run.key().name()).stream()
            .filter(
                machine -> !machine.metadata().deleting() && differs(machine.spec(), run.spec()))
            .map(Snapshot::name)
            .toList();
    return pinned.isEmpty()
        ? report
        : report.withCondition(
            "MembersOnClusterVersions",
            false,
            ClusterReason.PINNED_BY_POOL.because(
                "Members whose pool pins another Talos or Kubernetes: %s, among them %s"
                    .formatted(pinned.size(), pinned.get(0))));
  }

  private static boolean differs(MachineSpec machine, ClusterSpec cluster) {
    ClusterSpec followed = machine.follows(cluster);
    return !followed.talosVersion().equals(cluster.talosVersion())
        || !followed.kubernetesVersion().equals(cluster.kubernetesVersion());
  }
}
