package dev.slipway.promotion.fleet;

import dev.slipway.model.ConditionReason;

/** Why a Fleet is not Ready. */
public enum FleetReason implements ConditionReason {
  /** The selector matches no cluster. Nothing is changed or deleted. */
  NO_CLUSTER_SELECTED("Check spec.clusterSelector against the clusters' labels."),
  /** A repository has not answered yet, or its newest commit cannot be released. */
  WAITING_FOR_SOURCE("See: slipway describe fleetsource {SOURCE}"),
  /** A release is on its way through the stages. */
  RELEASING("Follow it with: slipway describe fleet {FLEET}"),
  /** A release waits for a cluster's maintenance window. */
  AWAITING_WINDOW("Wait, or open it with: slipway open cluster NAME"),
  /** A stage, a takeover or a deletion waits for a person. */
  AWAITING_APPROVAL(
      "See: slipway describe fleet {FLEET}. To go ahead, run: slipway approve fleet {FLEET}"),
  /** A stage cannot pass or fail until something is mended. */
  STAGE_HELD("Mend that, or run: slipway promote fleet {FLEET}, or slipway abort fleet {FLEET}"),
  /**
   * The newest release has failed, and the clusters that took it have gone back or are on their
   * way.
   */
  RELEASE_ROLLED_BACK("Make a new release, or run: slipway retry fleet {FLEET}"),
  /** The newest release has failed, and the clusters that took it keep it. */
  RELEASE_HALTED(
      "Make a new release, or run: slipway retry fleet {FLEET}, or slipway abort fleet {FLEET}"),
  /** Every stage has passed, and some clusters are not healthy on the release. */
  CLUSTERS_LAG("See: slipway describe fleet {FLEET}"),
  /** Children that it no longer asks for are still being deleted. */
  WAITING_FOR_DELETION("See: slipway tree fleet {FLEET}");

  private final String advice;

  FleetReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
