package dev.slipway.pools.probe;

/**
 * A member's health, by its latest probes.
 *
 * @param message why it is not healthy, fit for a status; it quotes nothing that the member sent
 */
public record ProbeVerdict(Health health, String message) {
  static final ProbeVerdict PENDING =
      new ProbeVerdict(Health.UNKNOWN, "too few probes have run yet");
  static final ProbeVerdict HEALTHY = new ProbeVerdict(Health.HEALTHY, "");

  /** Unknown until a threshold is met, and while Slipway itself cannot probe. */
  public enum Health {
    HEALTHY,
    UNHEALTHY,
    UNKNOWN
  }

  static ProbeVerdict cannotProbe(String reason) {
    return new ProbeVerdict(Health.UNKNOWN, "it cannot be probed: " + reason);
  }
}
