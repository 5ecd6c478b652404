package dev.slipway.promotion.evidence;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * What one more window makes of an objective on one target.
 *
 * @param pace of a counted objective that has had requests in this step
 */
public record Judgement(
    Evidence evidence, History history, Finding finding, Figures figures, @Nullable Pace pace) {
  /** As in a {@link dev.slipway.model.kinds.promotion.RolloutStatus.Reading}. */
  public record Figures(
      @Nullable Double value,
      @Nullable Double lower,
      @Nullable Double upper,
      @Nullable Long bad,
      @Nullable Long total,
      @Nullable Double stable) {
    static final Figures NONE = new Figures(null, null, null, null, null, null);
  }

  public static Judgement of(
      Objective objective, Evidence before, History history, Observation seen, Period period) {
    if (seen instanceof Observation.Counts counts) {
      Integer least = objective.minSamples();
      return new Counted(requireNonNull(objective.max()), least == null ? 0 : least)
          .judge(before, history, counts, period);
    }
    if (seen instanceof Observation.Measure measure) {
      return Measured.of(objective).judge(before, measure, period.end());
    }
    Observation.Missing missing = (Observation.Missing) seen;
    return new Judgement(
        before,
        history,
        new Finding(Verdict.NO_DATA, missing.reason(), missing.message(), missing.advice()),
        Figures.NONE,
        null);
  }
}
