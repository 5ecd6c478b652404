package dev.slipway.talos.machine;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import java.util.List;

/** The reports of a Machine that has been Ready, and has failed while nothing was done to it. */
final class NodeFailureReports {
  private NodeFailureReports() {}

  static Report down(List<String> addresses, TalosFailure failure, boolean off) {
    String message =
        "Contact with Talos at %s is lost: %s"
            .formatted(
                String.join(", ", addresses), off ? "its host is powered off" : failure.meaning());
    return failed(MachineReason.NODE_DOWN.because(message));
  }

  static Report etcd(String address) {
    return failed(
        MachineReason.ETCD_UNHEALTHY.because("etcd on this node is no longer healthy", address));
  }

  static Report nodeGone(String node, String address) {
    return failed(
        MachineReason.NODE_LOST.because("Node " + node + " is no longer in the cluster", address));
  }

  /** It keeps the reason, by which a pool knows that a new image would not bring a CNI back. */
  static Report notReady(NodeView node, String address) {
    String message = "Node " + node.name() + " is no longer Ready: " + node.cause();
    Obstacle asJoining = TalosStatus.obstacleOf(NodeJoinReports.readiness(node));
    return failed(
        asJoining.is(MachineReason.WAITING_FOR_CNI)
            ? MachineReason.WAITING_FOR_CNI
                .because(message)
                .withAdvice("Check the CNI's Pod on that Node, and: slipway get addonsets")
            : MachineReason.NODE_FAILED.because(message, address, node.name()));
  }

  /** A change that waits for a failed node must not hide the failure. */
  static Report over(Report waiting, Report health) {
    boolean hidden =
        health.phase().equals(Status.FAILED)
            && List.of(TalosStatus.UPDATING, TalosStatus.PROVISIONING).contains(waiting.phase());
    return hidden
        ? new Report(
                Status.FAILED, waiting.facts(), waiting.details(), waiting.held(), waiting.next())
            .withCondition("Healthy", false, TalosStatus.obstacleOf(health))
        : waiting;
  }

  private static Report failed(Obstacle why) {
    return Report.waiting(Status.FAILED, why);
  }
}
