package dev.slipway.promotion.evidence;

import dev.slipway.promotion.evidence.WindowResult.Counts;
import java.time.Instant;

/**
 * The readings of one objective on one target, summed up over the current step.
 *
 * @param until where the next window starts. One with no data leaves it, and is read again
 * @param seconds the length of the windows in {@code step}
 * @param recent the latest windows, for as long as they are over the budget together
 * @param elsewhere stable was as bad as the canary in the last of them
 * @param owed the readings within the limits that would make up for the breaches
 */
public record StepEvidence(
    Instant until,
    Counts step,
    double seconds,
    Counts recent,
    boolean elsewhere,
    int passes,
    int breaches,
    int owed) {
  public static StepEvidence none(Instant stepStart) {
    return new StepEvidence(stepStart, Counts.NONE, 0, Counts.NONE, false, 0, 0, 0);
  }
}
