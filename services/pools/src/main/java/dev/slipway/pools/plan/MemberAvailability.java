package dev.slipway.pools.plan;

/** Whether a member counts as available for the disruption budget. */
public enum MemberAvailability {
  AVAILABLE,
  /** It may well be serving: it is being refreshed, is warming up, or has not been probed yet. */
  UNCONFIRMED,
  /** It is new, or has orders that take it down. */
  DISRUPTED,
  DOWN;

  /** Whether it serves nothing, so that nothing is lost by taking it down. */
  boolean idle() {
    return this == DISRUPTED || this == DOWN;
  }
}
