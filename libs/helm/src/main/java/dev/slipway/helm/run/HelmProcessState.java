package dev.slipway.helm.run;

/** What is known of a run of helm. */
public sealed interface HelmProcessState {
  /**
   * It is running.
   *
   * @param child whether this JVM started it, and so is told when it ends
   */
  record Running(boolean child) implements HelmProcessState {}

  /** It ended well. */
  record Succeeded() implements HelmProcessState {}

  /**
   * It ended badly.
   *
   * @param error bounded, and free of secrets
   */
  record Failed(String error) implements HelmProcessState {}

  /** It was killed, never started, or ended while the service was away. */
  record Vanished() implements HelmProcessState {}

  /** Another machine started it, so it may still run. */
  record StartedElsewhere() implements HelmProcessState {}
}
