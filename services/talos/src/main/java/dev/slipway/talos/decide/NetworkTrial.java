package dev.slipway.talos.decide;

import java.time.Duration;

/** What to do while a node tries new network settings. Talos takes them back after a minute. */
final class NetworkTrial {
  /** Links take a moment to change, and until then the node answers as before. */
  private static final Duration SETTLED = Duration.ofSeconds(5);

  /** A later answer may come from a node that has gone back. */
  private static final Duration LAST_PROOF = Duration.ofSeconds(45);

  private static final Duration REVERTED = Duration.ofSeconds(65);

  enum Decision {
    WAIT,
    CONFIRM,
    GIVE_UP
  }

  private NetworkTrial() {}

  /** {@code taken}: the node is known to have begun the trial. */
  static Decision decide(boolean taken, Duration age, boolean answers) {
    if (!answers) {
      return Decision.WAIT;
    }
    if (age.compareTo(REVERTED) > 0) {
      return Decision.GIVE_UP;
    }
    return taken && age.compareTo(SETTLED) >= 0 && age.compareTo(LAST_PROOF) <= 0
        ? Decision.CONFIRM
        : Decision.WAIT;
  }
}
