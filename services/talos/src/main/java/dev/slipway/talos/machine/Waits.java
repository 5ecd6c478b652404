package dev.slipway.talos.machine;

import dev.slipway.common.controller.Report;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.node.NodeView;
import java.util.List;
import java.util.Locale;

/** What a provisioned Machine may wait for, each with its likely cause. */
final class Waits {
  private static final String BOOTING = "Booting";
  private static final String JOINING = "Joining";

  private Waits() {}

  static Report talosApi(List<String> addresses, TalosFailure failure, MachineSpec.Role role) {
    String image =
        "talosImage is a metal or nocloud image, which never reads its config from Metal3: use the openstack one";
    String advice =
        failure == TalosFailure.UNTRUSTED_NODE
            ? "Most likely " + image + "."
            : "A server takes minutes to boot. If this lasts, either "
                + image
                + "; or Talos refused the config (see the console); or the host has another address than at inspection"
                + (role == MachineSpec.Role.WORKER
                    ? "; or it cannot reach a control plane, which signs a worker's certificate."
                    : ".");
    return Report.waiting(
        BOOTING,
        "WaitingForTalosApi",
        "Waiting for the Talos API at " + String.join(", ", addresses) + ": " + failure.meaning(),
        advice);
  }

  static Report bootstrap(String cluster) {
    return Report.waiting(
        JOINING,
        "WaitingForBootstrap",
        "Waiting for etcd to be bootstrapped",
        "See: slipway describe cluster " + cluster);
  }

  static Report etcd(String address, boolean joinedBefore) {
    return Report.waiting(
        JOINING,
        "WaitingForEtcd",
        joinedBefore ? "etcd on this node is not healthy" : "Waiting for the node to join etcd",
        "If this lasts, check that the control planes reach each other on ports 2379 and 2380. See: talosctl -n "
            + address
            + " service etcd");
  }

  static Report node(List<String> addresses) {
    return Report.waiting(
        JOINING,
        "WaitingForNode",
        "Waiting for a Node with the address " + String.join(" or ", addresses),
        "If this lasts, check that the node reaches controlPlaneEndpoint and can pull the kubelet image.");
  }

  static Report nodeList(String cluster) {
    return Report.waiting(
        JOINING,
        "WaitingForNode",
        "Waiting for the list of the cluster's Nodes",
        "See: slipway describe cluster " + cluster);
  }

  static Report readiness(NodeView node) {
    if (node.ready()) {
      return Report.ready("Ready", "Node " + node.name() + " is Ready");
    }
    boolean noNetwork = node.cause().toLowerCase(Locale.ROOT).contains("network");
    return Report.waiting(
        JOINING,
        noNetwork ? "WaitingForCni" : "NodeNotReady",
        "Node "
            + node.name()
            + " is not Ready: "
            + (noNetwork
                ? "no CNI runs on it yet"
                : node.cause().isEmpty() ? "its kubelet has not reported" : node.cause()),
        noNetwork
            ? "Install a CNI with an AddonSet, or see what that waits for: slipway get addonsets"
            : "Check the host's power and network. See: kubectl describe node " + node.name());
  }
}
