package dev.slipway.model.kinds.promotion;

import org.jspecify.annotations.Nullable;

/**
 * What the owner of a Rollout sees of its canary.
 *
 * @param waitingFor what keeps the wanted step from being reached, or the canary from being ready,
 *     or stable from running a revision that has passed
 * @param serves while this is true, a Rollout that has passed is Promoting, not Promoted
 */
public record CanaryState(@Nullable Reached reached, @Nullable String waitingFor, boolean serves) {
  public static final CanaryState STARTING = new CanaryState(null, null, true);

  /**
   * The step whose traffic is in place.
   *
   * @param step that of {@link RolloutStatus.Wanted}
   * @param weight the share that the canary really gets, in percent; 0 under a mirror
   * @param ready false if the canary has stopped being ready since; it is then still judged, but
   *     does not advance
   */
  public record Reached(int step, double weight, boolean ready) {}
}
