package dev.slipway.promotion.evidence;

import dev.slipway.promotion.evidence.Observation.Counts;
import java.time.Instant;

/**
 * What a step has shown of one objective on one target.
 *
 * @param until where the next window starts. One with no data leaves it, and is read again
 * @param seconds the length of the windows in {@code step}
 * @param recent the latest windows, for as long as they are over the budget together
 * @param elsewhere stable was as bad as the canary in the last of them
 * @param owed the readings within the limits that would make up for the breaches
 */
public record Evidence(
    Instant until,
    Counts step,
    double seconds,
    Counts recent,
    boolean elsewhere,
    int passes,
    int breaches,
    int owed) {
  public static Evidence none(Instant stepStart) {
    return new Evidence(stepStart, Counts.NONE, 0, Counts.NONE, false, 0, 0, 0);
  }
}
