package dev.slipway.helm.run;

/** What is known of a run of helm. */
public sealed interface Sighting {
  /**
   * It runs.
   *
   * @param child whether this process started it, and so hears when it ends
   */
  record Running(boolean child) implements Sighting {}

  /** It ended well. */
  record Succeeded() implements Sighting {}

  /**
   * It ended badly.
   *
   * @param error bounded, and free of secrets
   */
  record Failed(String error) implements Sighting {}

  /** It was killed, never started, or ended while the service was away. */
  record Vanished() implements Sighting {}

  /** Another machine started it, so it may still run. */
  record OutOfSight() implements Sighting {}
}
