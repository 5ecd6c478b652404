package dev.slipway.pools.probe;

/**
 * The result of one probe.
 *
 * @param reason quotes nothing that the member sent, and is the same while the cause is
 */
record ProbeResult(Kind kind, String reason) {
  static final ProbeResult PASSED = new ProbeResult(Kind.PASSED, "");

  enum Kind {
    PASSED,
    FAILED,
    /** The fault is on Slipway's side, and says nothing about the member. */
    INCONCLUSIVE
  }

  static ProbeResult failed(String reason) {
    return new ProbeResult(Kind.FAILED, reason);
  }

  static ProbeResult inconclusive(String reason) {
    return new ProbeResult(Kind.INCONCLUSIVE, reason);
  }
}
