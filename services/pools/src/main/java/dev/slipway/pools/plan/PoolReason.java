package dev.slipway.pools.plan;

import dev.slipway.model.ConditionReason;

/** The reasons in a MachinePool's conditions. */
public enum PoolReason implements ConditionReason {
  /** Every member is available, and none is being changed. */
  STABLE(""),
  /** Nothing of what this condition covers is held. */
  NOT_HELD(""),
  /** The Cluster that the pool names does not exist. */
  CLUSTER_NOT_FOUND("Apply it, or check spec.clusterRef. An ExternalCluster has no pools."),
  /** The pool's Cluster is being deleted. */
  CLUSTER_DELETING("Delete this MachinePool too."),
  /** A MachineTemplate that the pool needs does not exist. */
  TEMPLATE_NOT_FOUND(
      "Apply it, or check the pool's instanceTemplate and versions. No member is changed or healed until then."),
  /** The pool whose health check this one shares is missing, or has none. */
  HEALTH_CHECK_NOT_FOUND(
      "Apply it, or check spec.autoHealing.healthCheck. No member is changed or healed until then."),
  /** A member is being created, updated, healed or removed, or is not available. */
  WAITING_FOR_MEMBERS("See: slipway describe machine {MACHINE}"),
  /** The pool is being deleted, and still has Machines. */
  WAITING_FOR_MACHINES("See: slipway describe machine {MACHINE}"),
  /** A change waits, as for room within maxSurge and maxUnavailable. */
  WAITING_FOR_ROOM("See: slipway describe machinepool {POOL}"),
  /** A Rollout is testing a new template on some members. */
  WAITING_FOR_ROLLOUT("See: slipway describe rollout {ROLLOUT}"),
  /** A Rollout rejected the new template, so the pool keeps the old one. */
  ROLLED_BACK(
      "See: slipway describe rollout {ROLLOUT}. Then name another instanceTemplate, or run: slipway retry machinepool {POOL}"),
  /** Some members are out of date, and the pool does not update them by itself. */
  MEMBERS_OUTDATED(
      "Run `slipway restart` or `slipway replace` on them, or set updatePolicy.type to PROACTIVE."),
  /** The new size would wipe more than ten members, and more than half of the pool. */
  SHRINK_NEEDS_APPROVAL("Correct the size, or run: slipway approve machinepool {POOL}"),
  /** A member's Machine waits for approval to be wiped. */
  WIPE_NEEDS_APPROVAL(
      "See: slipway describe machine {MACHINE}. To wipe it: slipway approve machine {MACHINE}"),
  /** Too few free hosts fit the template. */
  HOST_SHORTAGE("Add or free a host, or lower the size. See: slipway get hosts -A"),
  /** One particular member cannot get a host. */
  NO_HOST_FOR_MEMBER("Check its entry in statefulConfig against: slipway get hosts -A -o yaml"),
  /** An entry of statefulConfig has no member, and the pool is full. */
  NO_PLACE_FOR_MEMBER(
      "Raise targetSize. Lowering it again afterwards takes a member that has no entry."),
  /** A Machine outside the pool has a name that statefulConfig uses. */
  NAME_TAKEN("Give the member another name in statefulConfig."),
  /** No member can be moved to a zone that has too few. */
  ZONES_UNEVEN("Add or free a host there, or set distributionPolicy.targetShape to BALANCED."),
  /** The Kubernetes API cannot be reached, so no member is healed. */
  CLUSTER_UNREACHABLE("Check the network. See: slipway describe cluster {CLUSTER}"),
  /** So many members fail at once that it looks like an outage, so none is healed. */
  TOO_MANY_UNHEALTHY(
      "Check the power and network that they share, and the health check. Then `slipway replace` those that stay down, or raise autoHealing.maxUnhealthy."),
  /** No member has been healthy with this template, so a reimage would not help. */
  TEMPLATE_NEVER_HEALTHY(
      "Check the template and the health check. If the host is at fault: slipway replace machine {MACHINE}"),
  /** A stateful member still fails, and cannot move to another host. */
  STATEFUL_HOST_FAILED("Mend the host. See: slipway describe machine {MACHINE}"),
  /** A member and its replacements have failed on three hosts. */
  HEALING_GAVE_UP("Find the cause, then: slipway replace machine {MACHINE}"),
  /** A member must be replaced, and there is no host for its replacement. */
  NO_SPARE_HOST("Mend its host, or add one. See: slipway get hosts -A"),
  /** Imaging the member's host could erase a disk that is to be kept. */
  DISK_AT_RISK("Mend statefulDisks or statefulConfig, the image, or the host's rootDeviceHints."),
  /** The member keeps its host, which does not fit the new template. */
  HOST_DOES_NOT_FIT(
      "Use a template that its host matches, or SUBSTITUTE in a pool that is not stateful."),
  /** An update takes a member down, and maxUnavailable comes to 0. */
  NO_UNAVAILABILITY("Raise updatePolicy.maxUnavailable, or set minimalAction to REPLACE."),
  /** The Cluster's maintenance window is closed. */
  AWAITING_WINDOW("Wait, or run: slipway open cluster {CLUSTER}"),
  /** An update needs more than mostDisruptiveAction allows. */
  TOO_DISRUPTIVE("Raise that, or revert the change.");

  private final String advice;

  PoolReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
