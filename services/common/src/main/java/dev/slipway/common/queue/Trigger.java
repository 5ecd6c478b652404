package dev.slipway.common.queue;

import java.util.Locale;

/** Why a run happens, the most telling reason first. */
public enum Trigger {
  /** The resource changed, or an action was asked of it. */
  SPEC,
  /** This instance has just taken the resource over. */
  TAKEOVER,
  /** Something that the controller watches outside Slipway changed. */
  WATCH,
  /** A resource that the last run read has changed. */
  DEPENDENCY,
  /** The last run failed. */
  RETRY,
  /** The last run asked to look again. */
  TIMER;

  /** Whether nothing is known to have changed. */
  boolean isRoutine() {
    return this == TAKEOVER || this == RETRY || this == TIMER;
  }

  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
