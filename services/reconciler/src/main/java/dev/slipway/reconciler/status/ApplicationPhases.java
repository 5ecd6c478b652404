package dev.slipway.reconciler.status;

import dev.slipway.model.Status;
import java.time.Duration;

/** The phases that a sync reports. */
public final class ApplicationPhases {
  public static final String WAITING = "Waiting";
  public static final String SYNCING = "Syncing";
  public static final String FAILED = Status.FAILED;
  public static final String DEGRADED = Status.DEGRADED;
  public static final String AWAITING_APPROVAL = "AwaitingApproval";

  /** How soon to check again on something that no watch reports. */
  public static final Duration RECHECK = Duration.ofSeconds(5);

  private ApplicationPhases() {}
}
