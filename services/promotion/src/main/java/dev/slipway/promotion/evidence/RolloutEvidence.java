package dev.slipway.promotion.evidence;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;

/**
 * What a counted objective carries from step to step on one target. Windows count by their length,
 * so that a step with more traffic does not outweigh the others.
 *
 * @param time all windows that had requests, as {@link BurstBounds} takes them
 * @param recent the latest of them, for as long as they are over the budget together
 * @param streak the log of a test martingale, which grows while windows are over the budget
 */
@RecordBuilder
public record RolloutEvidence(
    StableBaseline past,
    ErrorCount time,
    ErrorCount recent,
    double streak,
    ErrorRateVariance scatter)
    implements RolloutEvidenceBuilder.With {
  public static final RolloutEvidence NONE = afresh(StableBaseline.NONE);

  private static final double STAKE = 0.9;

  /** Ten windows in a row at twice the budget or more reach it. */
  private static final double LONG_STREAK = 6;

  static RolloutEvidence afresh(StableBaseline past) {
    return new RolloutEvidence(past, ErrorCount.NONE, ErrorCount.NONE, 0, ErrorRateVariance.NONE);
  }

  /** Keeps the longer baseline, since stable may have no member left to learn from. */
  public RolloutEvidence learning(StableBaseline learnt) {
    StableBaseline best = learnt.span().compareTo(past.span()) < 0 ? past : learnt;
    return withPast(new StableBaseline(learnt.until(), best.span(), best.share(), best.gap()));
  }

  public boolean needsBaseline(Instant now) {
    return past.outdatedAt(now);
  }

  /** With a {@code weight} below 1, several windows in a row count as one bet. */
  RolloutEvidence plus(ErrorCount window, double seconds, double budget, double weight) {
    if (window.total() == 0) {
      return this;
    }
    ErrorCount spent = new ErrorCount(window.share() * seconds, seconds);
    ErrorCount latest = recent.plus(spent);
    double won = Math.log1p(STAKE * (Math.min(2, window.share() / budget) - 1));
    return new RolloutEvidence(
        past,
        time.plus(spent),
        latest.share() > budget ? latest : ErrorCount.NONE,
        Math.max(0, streak + weight * won),
        scatter.plus(window));
  }

  boolean overForLongerThanABurst() {
    return streak >= LONG_STREAK;
  }
}
