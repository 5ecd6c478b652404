package dev.slipway.model.kinds.pool;

/** What an update does to a member, from the least to the most. */
public enum Disruption {
  NONE,
  /** A new config, with no reboot. */
  REFRESH,
  /** A reboot, or an upgrade in place. */
  RESTART,
  /** A host is wiped and imaged. */
  REPLACE;

  public boolean exceeds(Disruption other) {
    return compareTo(other) > 0;
  }

  public Disruption atLeast(Disruption other) {
    return exceeds(other) ? this : other;
  }

  public boolean takesDown() {
    return exceeds(REFRESH);
  }
}
