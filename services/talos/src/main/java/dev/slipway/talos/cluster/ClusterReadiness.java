package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.change.DisruptionBudget;
import dev.slipway.talos.status.ClusterReason;
import dev.slipway.talos.status.TalosStatus;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a Cluster's Ready condition and status from those of its Machines. */
final class ClusterReadiness {

  /** What a Cluster's run has found beside its Machines. */
  record Findings(
      boolean initialized,
      @Nullable ObjectRef secrets,
      @Nullable ObjectRef talosconfig,
      @Nullable ObjectRef kubeconfig,
      @Nullable String configShape,
      List<String> strays) {
    static Findings of(ClusterStatus last, @Nullable ObjectRef secrets) {
      return new Findings(
          last.initialized(),
          secrets,
          last.talosconfigRef(),
          last.kubeconfigRef(),
          last.configShape(),
          last.strayEtcdMembers());
    }
  }

  private ClusterReadiness() {}

  /**
   * {@code own} is what the Cluster itself still waits for. A refused change comes before that,
   * since no wait will end it.
   */
  static Report of(List<ClusterMachine> machines, Optional<Report> own) {
    List<ClusterMachine> refusing =
        machines.stream().filter(ClusterMachine::refusesChange).toList();
    if (!refusing.isEmpty()) {
      ClusterMachine first = refusing.get(0);
      String message = "Changes have stopped at Machine " + first.name() + ": " + first.waitsFor();
      Report refusal =
          TalosStatus.outOfDate(
              Report.waiting(
                  TalosStatus.BLOCKED, Obstacle.of(first.readiness()).withMessage(message)));
      return own.isPresent() ? refusal.recheckAfter(Duration.ofSeconds(5)) : refusal;
    }
    if (own.isPresent()) {
      return own.get();
    }
    if (machines.stream().noneMatch(ClusterMachine::controlPlane)) {
      return Report.waiting(
          TalosStatus.PROVISIONING,
          ClusterReason.NO_CONTROL_PLANE.because("The Cluster has no control plane Machine"));
    }
    List<ClusterMachine> waiting = machines.stream().filter(machine -> !machine.ready()).toList();
    if (waiting.isEmpty()) {
      return Report.ready(
          "Ready", machines.size() + " of " + machines.size() + " Machines are Ready");
    }
    // Name the Machine that holds the others up, not one that waits for it.
    ClusterMachine first =
        Collections.min(
            waiting,
            Comparator.comparing((ClusterMachine machine) -> !machine.failed())
                .thenComparing(ClusterMachine::waitsForTurn)
                .thenComparing(machine -> !machine.hasTicket()));
    String message =
        "%s of %s Machines are Ready. %s: %s"
            .formatted(
                machines.size() - waiting.size(), machines.size(), first.name(), first.waitsFor());
    if (first.failed()) {
      return Report.waiting(
          Status.DEGRADED, ClusterReason.MACHINE_FAILED.because(message, first.name()));
    }
    return Report.waiting(
        waiting.stream().anyMatch(ClusterMachine::behind)
            ? TalosStatus.UPDATING
            : TalosStatus.PROVISIONING,
        ClusterReason.WAITING_FOR_MACHINES.because(message, first.name()));
  }

  /**
   * The status also grants the turns of the disruption budget, starting from those that it granted
   * last.
   */
  static ClusterStatus status(
      Run<ClusterSpec, ClusterStatus, ?> run, List<ClusterMachine> machines, Findings own) {
    ClusterStatus last = run.resource().details().orElse(ClusterStatus.NONE);
    DisruptionBudget.Limits limits = ClusterPools.limits(run, machines);
    List<ClusterMachine> controlPlanes =
        machines.stream().filter(ClusterMachine::controlPlane).toList();
    int ready = (int) machines.stream().filter(ClusterMachine::ready).count();
    int readyControlPlanes = (int) controlPlanes.stream().filter(ClusterMachine::ready).count();
    DisruptionBudget.Decision budget =
        DisruptionBudget.decide(
            last.turns(), machines.stream().map(ClusterMachine::forBudget).toList(), limits);
    return new ClusterStatus(
        own.initialized(),
        own.initialized() && readyControlPlanes > 0 && readyControlPlanes == controlPlanes.size(),
        readyControlPlanes,
        controlPlanes.size(),
        ready - readyControlPlanes,
        machines.size() - controlPlanes.size(),
        own.secrets(),
        own.talosconfig(),
        own.kubeconfig(),
        own.configShape(),
        oldest(machines, MachineStatus::talosVersion),
        oldest(machines, MachineStatus::controlPlaneVersion),
        oldest(machines, MachineStatus::kubeletVersion),
        budget.turns(),
        budget.othersWait(),
        own.strays());
  }

  private static @Nullable String oldest(
      List<ClusterMachine> machines, Function<MachineStatus, @Nullable String> version) {
    return ReleaseVersion.oldest(
            machines.stream()
                .filter(machine -> !machine.deleting())
                .map(ClusterMachine::details)
                .map(version))
        .orElse(null);
  }
}
