package dev.slipway.reconciler.status;

import java.time.Duration;

/** The phases that a sync reports. */
public final class Phases {
  public static final String WAITING = "Waiting";
  public static final String SYNCING = "Syncing";
  public static final String FAILED = "Failed";

  /** For things that no watch of an Application reports. */
  public static final Duration LOOK_AGAIN = Duration.ofSeconds(5);

  private Phases() {}
}
