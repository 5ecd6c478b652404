package dev.slipway.talos.status;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Obstacle;

/** The phases of Clusters and Machines, and the condition that both have. */
public final class TalosStatus {
  public static final String PROVISIONING = "Provisioning";
  public static final String BOOTSTRAPPING = "Bootstrapping";
  public static final String BOOTING = "Booting";
  public static final String JOINING = "Joining";
  public static final String UPDATING = "Updating";

  /** Only a person can help. */
  public static final String BLOCKED = "Blocked";

  private TalosStatus() {}

  /** Adds the condition that a node differs from its spec, with the report's own reason. */
  public static Report outOfDate(Report report) {
    return report.withCondition("UpToDate", false, obstacleOf(report));
  }

  public static Obstacle obstacleOf(Report report) {
    Report.Fact ready = report.readiness();
    return new Obstacle(ready.reason(), ready.message(), "");
  }
}
