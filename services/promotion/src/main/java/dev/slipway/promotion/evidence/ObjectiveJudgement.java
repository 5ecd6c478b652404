package dev.slipway.promotion.evidence;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * An objective's evidence and verdict on one target, after one more window.
 *
 * @param estimate of a counted objective that has had requests in this step
 */
public record ObjectiveJudgement(
    StepEvidence evidence,
    RolloutEvidence history,
    ObjectiveFinding finding,
    Figures figures,
    @Nullable VerdictEstimate estimate) {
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

  public static ObjectiveJudgement of(
      Objective objective,
      StepEvidence before,
      RolloutEvidence history,
      WindowResult seen,
      ReadingPeriod period) {
    if (seen instanceof WindowResult.Counts counts) {
      Integer least = objective.minSamples();
      return new CountedObjectiveJudge(requireNonNull(objective.max()), least == null ? 0 : least)
          .judge(before, history, counts, period);
    }
    if (seen instanceof WindowResult.Measure measure) {
      return MeasuredObjectiveJudge.of(objective).judge(before, measure, period.end());
    }
    ObjectiveFinding noData =
        ObjectiveFinding.of(Verdict.NO_DATA, ((WindowResult.Missing) seen).why());
    return new ObjectiveJudgement(before, history, noData, Figures.NONE, null);
  }
}
