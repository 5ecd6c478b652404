package dev.slipway.talos.status;

import dev.slipway.model.ConditionReason;

/** The reasons of a Cluster's conditions. */
public enum ClusterReason implements ConditionReason {
  ANSWERS(""),
  BOOTSTRAP_OUTCOME_UNKNOWN("If no control plane joins, delete the Cluster and apply it again."),
  BOOTSTRAPPED(""),
  BOOTSTRAPPING(
      "Only this node is ever asked. If this lasts, check that it is up and that its clock is in sync."),
  CHECKING(""),
  CONFIG_INVALID("Mend the patch. No host is touched until then."),
  GENERATING_SECRETS("Nothing: this takes a few seconds."),
  MACHINE_FAILED("See: slipway describe machine {MACHINE}"),
  NO_BOOTSTRAP_MACHINE("Set spec.bootstrap: true on exactly one control plane Machine."),
  NO_CONTROL_PLANE("Apply its Machines."),
  NOT_BOOTSTRAPPED(""),
  PINNED_BY_POOL(""),
  RESTORE_FAILED("Mend that, or choose another with: slipway restore --from"),
  RESTORE_NEEDS_APPROVAL("Look at the plan, then: slipway approve cluster {CLUSTER}"),
  RESTORING("If this lasts, look at the node with talosctl, and ask for the restore again."),
  SECRET_NAME_TAKEN("Remove it, or give the Cluster another name."),
  SECRETS_LOST(
      "Restore it from a backup. Slipway never makes a second bundle, since the nodes would not accept it."),
  SECRETS_NOT_FOUND("Store the output of talosctl gen secrets in it, under the key secrets.yaml."),
  SECRETS_REPLACED(
      "Restore it from a backup. Slipway never makes a second bundle, since the nodes would not accept it."),
  SECRETS_UNREADABLE("Store the output of talosctl gen secrets in it, under the key secrets.yaml."),
  SEVERAL_BOOTSTRAP_MACHINES("Set spec.bootstrap: true on exactly one control plane Machine."),
  SNAPSHOT_FAILED(""),
  SNAPSHOT_STORED(""),
  STRAY_ETCD_MEMBER(""),
  WAITING_FOR_BOOTSTRAP_MACHINE("See: slipway describe machine {MACHINE}"),
  WAITING_FOR_EXISTING_ETCD(
      "Slipway never bootstraps a cluster that has had an existing Machine. Apply an existing control plane whose etcd is healthy; see: slipway get machines"),
  WAITING_FOR_KUBERNETES_API(
      "If this lasts, check that controlPlaneEndpoint leads to the control planes, that they can pull images, and that most of them are up."),
  WAITING_FOR_MACHINES("See: slipway describe machine {MACHINE}"),
  WAITING_FOR_POOLS("See: slipway describe machinepool {POOL}"),
  WAITING_FOR_ROLLOUT("If this lasts, see: kubectl -n kube-system get pods");

  private final String advice;

  ClusterReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
