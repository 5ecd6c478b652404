package dev.slipway.talos.cluster;

import dev.slipway.common.loop.Report;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.ObjectRef;
import dev.slipway.talos.result.Reasons;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a Cluster's Machines add up to. */
final class Readiness {
  static final String PROVISIONING = "Provisioning";
  static final String BOOTSTRAPPING = "Bootstrapping";

  private Readiness() {}

  /**
   * {@code own} is what the Cluster itself still waits for. A refused change comes before that,
   * since no wait will end it.
   */
  static Report of(List<Member> machines, Optional<Report> own) {
    List<Member> refusing = machines.stream().filter(Member::refusesChange).toList();
    if (!refusing.isEmpty()) {
      String message =
          "The spec has changed for %s provisioned %s. %s: %s"
              .formatted(
                  refusing.size(),
                  refusing.size() == 1 ? "Machine" : "Machines",
                  refusing.get(0).name(),
                  refusing.get(0).waitsFor());
      Report refusal =
          Report.waiting(
                  "Blocked",
                  Reasons.CHANGE_NOT_SUPPORTED,
                  message,
                  "Revert the change. No node has been touched.")
              .withCondition(Reasons.UP_TO_DATE, false, Reasons.CHANGE_NOT_SUPPORTED, message);
      return own.isPresent() ? refusal.recheckAfter(Duration.ofSeconds(5)) : refusal;
    }
    if (own.isPresent()) {
      return own.get();
    }
    if (machines.stream().noneMatch(Member::controlPlane)) {
      return Report.waiting(
          PROVISIONING,
          "NoControlPlane",
          "The Cluster has no control plane Machine",
          "Apply its Machines.");
    }
    List<Member> waiting = machines.stream().filter(machine -> !machine.ready()).toList();
    if (waiting.isEmpty()) {
      return Report.ready(
          "Ready", machines.size() + " of " + machines.size() + " Machines are Ready");
    }
    Member first = waiting.get(0);
    return Report.waiting(
        PROVISIONING,
        "WaitingForMachines",
        "%s of %s Machines are Ready. %s: %s"
            .formatted(
                machines.size() - waiting.size(), machines.size(), first.name(), first.waitsFor()),
        "See: slipway describe machine " + first.name());
  }

  static ClusterStatus status(
      List<Member> machines,
      boolean initialized,
      @Nullable ObjectRef secrets,
      @Nullable ObjectRef talosconfig,
      @Nullable ObjectRef kubeconfig) {
    List<Member> controlPlanes = machines.stream().filter(Member::controlPlane).toList();
    int ready = (int) machines.stream().filter(Member::ready).count();
    int readyControlPlanes = (int) controlPlanes.stream().filter(Member::ready).count();
    return new ClusterStatus(
        initialized,
        initialized && readyControlPlanes > 0 && readyControlPlanes == controlPlanes.size(),
        readyControlPlanes,
        controlPlanes.size(),
        ready - readyControlPlanes,
        machines.size() - controlPlanes.size(),
        secrets,
        talosconfig,
        kubeconfig);
  }
}
