package dev.slipway.talos.status;

import dev.slipway.model.ConditionReason;

/** Why a Machine is not Ready. A Cluster passes on the reason of a change that its nodes refuse. */
public enum MachineReason implements ConditionReason {
  AWAITING_WINDOW("Wait, or run: slipway open cluster {CLUSTER}"),
  ADDRESS_SHARED("Delete the Machine whose host is dead, and reserve each host's address."),
  ADDRESS_TAKEN("Give it another. A template's patch sets the same for every member."),
  CHANGE_NOT_SUPPORTED("Revert the change, or replace the Machine. The node has not been touched."),
  CLAIM_LOST("Delete the Machine and apply it again. A Machine never takes a second host."),
  CLAIM_NOT_USABLE("See: slipway describe hostclaim {MACHINE}"),
  CLUSTER_DELETING("Delete this Machine too."),
  CLUSTER_NOT_FOUND("Apply it, or check spec.clusterRef. An ExternalCluster has no Machines."),
  CLUSTER_SUSPENDED("Run: slipway resume cluster {CLUSTER}"),
  CONFIG_INVALID("Mend it. No host is touched until then."),
  CONFIG_NOT_SAFE(
      "Mend the config that has failed. To try it again: slipway sync machine {MACHINE}"),
  CONFIG_NOT_TAKEN(
      "Check that the host booted the ISO and that machine.install.disk exists, and try the config with: talosctl validate -m metal"),
  CONFIG_RECORD_LOST(
      "Restore it, or set kubernetesVersion back to {VERSION} until it is made anew."),
  CONFIG_REJECTED(
      "Mend the patches; `slipway talos render` and `talosctl validate --mode cloud` show the fault. To try again: slipway sync machine {MACHINE}"),
  DETACHING_VOLUMES("If this lasts, see: kubectl get volumeattachments"),
  DISK_AT_RISK(
      "Mend the pool's disks, or the host's rootDeviceHints. The node has not been touched."),
  DISRUPTION_BUDGET(
      "Add replicas or room on other Nodes, or loosen the budget. No Pod may have two."),
  DRAINING("If this lasts, look at their finalizers and grace periods."),
  ETCD_STATE_UNKNOWN(
      "Bring the control planes back; see: talosctl etcd members. To give up the whole cluster, delete the Cluster."),
  ETCD_UNHEALTHY(
      "Check the other control planes, and this one's disk. See: talosctl -n {ADDRESS} service etcd"),
  HOSTNAME_TAKEN("Give this Machine a name that differs before its first dot."),
  IMAGE_NOT_SUITABLE("Point talosImage at an image of Talos {VERSION}."),
  IMAGE_REQUIRED("Set the Cluster's talosImage."),
  INSTALLER_NOT_SUITABLE("Set installerImage to {INSTALLER}, or to your copy of it."),
  INSTALLER_REQUIRED(
      "Set the Cluster's installerImage: to the custom one, or to {INSTALLER} if the extensions are to go."),
  JOINING_ETCD("If it cannot join, power the host off."),
  LAST_ETCD_MEMBER("Add another control plane first, or delete the Cluster."),
  LEAVING("If this lasts, check that the pools service runs."),
  LEAVING_ETCD("Slipway keeps trying. See: talosctl etcd members"),
  LEAVING_TARGET_POOLS("Nothing: this takes a second."),
  NETWORK_CHANGE_REVERTED(
      "Mend hostNetwork or the patch. To try again: slipway sync machine {MACHINE}"),
  NODE_DOWN(
      "It was running, so check its power, network and console. A pool with autoHealing heals it. Otherwise restart its host, or replace the Machine."),
  NODE_FAILED(
      "Talos answers, so see: talosctl -n {ADDRESS} service kubelet, and kubectl describe node {NODE}"),
  NODE_LOST("Its kubelet registers it again: talosctl -n {ADDRESS} service kubelet restart"),
  NODE_MISMATCH(
      "Run slipway import talos with the config and the Talos version that the node has now, and apply that. The node has not been touched."),
  NODE_NOT_FOUND(
      "Restart its kubelet, which registers the Node again. To wipe it as it is: slipway approve machine {MACHINE}"),
  NODE_NOT_LABELLED("See: slipway describe cluster {CLUSTER}"),
  NODE_NOT_READY("Check the host's power and network. See: kubectl describe node {NODE}"),
  NODE_UNREACHABLE(
      "Check existing.address, and that Slipway reaches its port 50000. The node has not been touched."),
  POWER_CYCLING("If this lasts, see: slipway describe hostclaim {MACHINE}"),
  PULLING_INSTALLER("Talos keeps trying for 20 minutes. Check that the node reaches the registry."),
  QUORUM_AT_RISK("Bring those back, or replace their Machines."),
  REBOOT_NOT_ALLOWED("See what the pool waits for, or run: slipway restart machine {MACHINE}"),
  REIMAGING("If this lasts, see: slipway describe hostclaim {MACHINE}"),
  RELEASING_HOST("See: slipway describe hostclaim {MACHINE}"),
  RESET_NEEDS_APPROVAL(
      "To reset it: slipway approve machine {MACHINE}. To leave it running, delete the Machine with --orphan."),
  RESETTING("Nothing: this ends within seven minutes in any case."),
  RESTARTING("If this lasts, see: slipway describe hostclaim {MACHINE}"),
  ROLE_MISMATCH(
      "Delete the Machine with --orphan, and apply it with the node's role. The node has not been touched."),
  SECRETS_MISMATCH(
      "Put the running cluster's bundle into the Secret that the Cluster's secretsRef names; talosctl gen secrets --from-controlplane-config makes it. The node has not been touched."),
  TAKEOVER_NEEDS_APPROVAL(
      "Import the config that the node has now, and apply that. To make these changes: slipway approve machine {MACHINE}"),
  TALOS_CALL_FAILED("Slipway keeps trying. See the node's console."),
  TRYING_NETWORK("Nothing: unless it does, Talos goes back to the old ones after a minute."),
  UPGRADE_FELL_BACK(
      "See its console, or: talosctl -n {ADDRESS} dmesg. To try again: slipway sync machine {MACHINE}"),
  UPGRADE_NOT_SUPPORTED(
      "Set talosVersion to v1.{MINOR} first, and wait until the Cluster is Ready."),
  UPGRADE_REFUSED(
      "Check that it can pull {INSTALLER}. To try again: slipway sync machine {MACHINE}"),
  VOLUMES_AT_RISK(
      "Move the data, and delete the claims and their volumes. To wipe it as it is: slipway approve machine {MACHINE}"),
  WAITING_FOR_BOOTSTRAP("See: slipway describe cluster {CLUSTER}"),
  WAITING_FOR_CLAIM("If this lasts, check that the inventory service runs."),
  WAITING_FOR_CNI(
      "Install a CNI with an AddonSet, or see what that waits for: slipway get addonsets"),
  WAITING_FOR_CONTROL_PLANES("Control planes go first. See what the Cluster waits for."),
  WAITING_FOR_ETCD(
      "If this lasts, check that the control planes reach each other on ports 2379 and 2380. See: talosctl -n {ADDRESS} service etcd"),
  WAITING_FOR_KUBERNETES_API("See: slipway describe cluster {CLUSTER}"),
  WAITING_FOR_NODE(
      "If this lasts, check that the node reaches controlPlaneEndpoint and can pull the kubelet image."),
  WAITING_FOR_RETURN(
      "No other node is changed until it does. If this lasts, see its console; then revert the change, or delete the Machine."),
  WAITING_FOR_SECRETS("See: slipway describe cluster {CLUSTER}"),
  WAITING_FOR_TAKEOVER("See: slipway describe cluster {CLUSTER}"),
  WAITING_FOR_TALOS_API(
      "A server takes minutes to boot. If this lasts, either talosImage is a metal or nocloud image, which never reads its config from Metal3: use the openstack one; or Talos refused the config (see the console); or the host has another address than at inspection."),
  WAITING_FOR_TURN(
      "Only so many nodes are changed at once. See: slipway describe cluster {CLUSTER}");

  private final String advice;

  MachineReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
