package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.change.Budget;
import dev.slipway.talos.change.Version;
import dev.slipway.talos.status.ClusterReason;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a Cluster's Machines add up to. */
final class Readiness {

  /** What a Cluster's run has found beside its Machines. */
  record Own(
      boolean initialized,
      @Nullable ObjectRef secrets,
      @Nullable ObjectRef talosconfig,
      @Nullable ObjectRef kubeconfig,
      @Nullable String configShape,
      List<String> strays) {
    static Own of(ClusterStatus last, @Nullable ObjectRef secrets) {
      return new Own(
          last.initialized(),
          secrets,
          last.talosconfigRef(),
          last.kubeconfigRef(),
          last.configShape(),
          last.strayEtcdMembers());
    }
  }

  private Readiness() {}

  /**
   * {@code own} is what the Cluster itself still waits for. A refused change comes before that,
   * since no wait will end it.
   */
  static Report of(List<Member> machines, Optional<Report> own) {
    List<Member> refusing = machines.stream().filter(Member::refusesChange).toList();
    if (!refusing.isEmpty()) {
      Member first = refusing.get(0);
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
    if (machines.stream().noneMatch(Member::controlPlane)) {
      return Report.waiting(
          TalosStatus.PROVISIONING,
          ClusterReason.NO_CONTROL_PLANE.because("The Cluster has no control plane Machine"));
    }
    List<Member> waiting = machines.stream().filter(machine -> !machine.ready()).toList();
    if (waiting.isEmpty()) {
      return Report.ready(
          "Ready", machines.size() + " of " + machines.size() + " Machines are Ready");
    }
    // The one that holds the others up says the most.
    Member first =
        Collections.min(
            waiting,
            Comparator.comparing(
                    (Member machine) ->
                        Obstacle.of(machine.readiness()).is(MachineReason.WAITING_FOR_TURN))
                .thenComparing(
                    machine ->
                        machine.details().pending() == null
                            || machine.details().pending().ticket() == null));
    return Report.waiting(
        waiting.stream().anyMatch(Member::behind) ? TalosStatus.UPDATING : TalosStatus.PROVISIONING,
        ClusterReason.WAITING_FOR_MACHINES.because(
            "%s of %s Machines are Ready. %s: %s"
                .formatted(
                    machines.size() - waiting.size(),
                    machines.size(),
                    first.name(),
                    first.waitsFor()),
            first.name()));
  }

  /** The status also hands out the turns of the disruption budget, going on from the last one's. */
  static ClusterStatus status(
      List<Member> machines, ClusterStatus last, Budget.Limits limits, Own own) {
    List<Member> controlPlanes = machines.stream().filter(Member::controlPlane).toList();
    int ready = (int) machines.stream().filter(Member::ready).count();
    int readyControlPlanes = (int) controlPlanes.stream().filter(Member::ready).count();
    Budget.Decision budget =
        Budget.decide(last.turns(), machines.stream().map(Member::inBudget).toList(), limits);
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
      List<Member> machines, Function<MachineStatus, @Nullable String> version) {
    return Version.oldest(
            machines.stream()
                .filter(machine -> !machine.deleting())
                .map(Member::details)
                .map(version))
        .orElse(null);
  }
}
