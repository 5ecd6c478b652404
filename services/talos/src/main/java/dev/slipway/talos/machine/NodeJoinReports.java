package dev.slipway.talos.machine;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import java.util.List;
import java.util.Locale;

/** The reports of a provisioned Machine whose Node is not Ready yet, each with its likely cause. */
final class NodeJoinReports {

  private NodeJoinReports() {}

  static Report talosApi(List<String> addresses, TalosFailure failure, MachineSpec.Role role) {
    Obstacle silent =
        MachineReason.WAITING_FOR_TALOS_API.because(
            "Waiting for the Talos API at "
                + String.join(", ", addresses)
                + ": "
                + failure.meaning());
    if (failure == TalosFailure.UNTRUSTED_NODE) {
      silent =
          silent.withAdvice(
              "Most likely talosImage is a metal or nocloud image, which never reads its config from Metal3: use the openstack one.");
    } else if (role == MachineSpec.Role.WORKER) {
      String orUnsigned =
          "; or it cannot reach a control plane, which signs a worker's certificate.";
      silent = silent.withAdvice(silent.advice().replaceFirst("\\.$", orUnsigned));
    }
    return Report.waiting(TalosStatus.BOOTING, silent);
  }

  static Report existingNode(List<String> addresses, TalosFailure failure) {
    Report silent = talosApi(addresses, failure, MachineSpec.Role.CONTROLPLANE);
    return Report.waiting(
        TalosStatus.BOOTING,
        TalosStatus.obstacleOf(silent)
            .withAdvice("If this lasts, check the node's power, console and address."));
  }

  static Report bootstrap(String cluster) {
    return Report.waiting(
        TalosStatus.JOINING,
        MachineReason.WAITING_FOR_BOOTSTRAP.because(
            "Waiting for etcd to be bootstrapped", cluster));
  }

  static Report etcd(String address, boolean joinedBefore) {
    return Report.waiting(
        TalosStatus.JOINING,
        MachineReason.WAITING_FOR_ETCD.because(
            joinedBefore ? "etcd on this node is not healthy" : "Waiting for the node to join etcd",
            address));
  }

  static Report node(List<String> addresses) {
    return Report.waiting(
        TalosStatus.JOINING,
        MachineReason.WAITING_FOR_NODE.because(
            "Waiting for a Node with the address " + String.join(" or ", addresses)));
  }

  static Report nodeList(String cluster) {
    return Report.waiting(
        TalosStatus.JOINING,
        MachineReason.WAITING_FOR_NODE
            .because("Waiting for the list of the cluster's Nodes")
            .withAdvice("See: slipway describe cluster " + cluster));
  }

  static Report readiness(NodeView node) {
    if (node.ready()) {
      return Report.ready("Ready", "Node " + node.name() + " is Ready");
    }
    String notReady = "Node " + node.name() + " is not Ready: ";
    String cause = node.cause().isEmpty() ? "its kubelet has not reported" : node.cause();
    return Report.waiting(
        TalosStatus.JOINING,
        cause.toLowerCase(Locale.ROOT).contains("network")
            ? MachineReason.WAITING_FOR_CNI.because(notReady + "no CNI runs on it yet")
            : MachineReason.NODE_NOT_READY.because(notReady + cause, node.name()));
  }
}
