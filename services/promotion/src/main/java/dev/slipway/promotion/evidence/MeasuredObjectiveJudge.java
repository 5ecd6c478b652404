package dev.slipway.promotion.evidence;

import static dev.slipway.promotion.evidence.ObjectiveFinding.number;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.WindowResult.Counts;
import dev.slipway.promotion.evidence.WindowResult.Measure;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Judges a measured objective against its limits. */
record MeasuredObjectiveJudge(double min, double max, @Nullable Integer failureLimit) {
  // With no failureLimit, breaches wear off, so that outliers cannot add up in a long step.
  private static final int READINGS_FOR_A_BREACH = 2;
  private static final int MOST_OWED = 4 * READINGS_FOR_A_BREACH;

  static MeasuredObjectiveJudge of(Objective objective) {
    return new MeasuredObjectiveJudge(
        requireNonNullElse(objective.min(), Double.NEGATIVE_INFINITY),
        requireNonNullElse(objective.max(), Double.POSITIVE_INFINITY),
        objective.failureLimit());
  }

  ObjectiveJudgement judge(StepEvidence before, Measure window, Instant end) {
    double value = window.canary();
    Double stable = window.stable();
    int passes = before.passes();
    int breaches = before.breaches();
    int owed = before.owed();
    ObjectiveFinding finding;
    if (value >= min && value <= max) {
      passes++;
      owed = Math.max(0, owed - 1);
      String within = number(value) + " is within its limits";
      finding =
          (failureLimit == null ? owed == 0 : passes > breaches)
              ? ObjectiveFinding.of(Verdict.PASS, ReadingReason.WITHIN_LIMITS, within)
              : ObjectiveFinding.of(
                  Verdict.UNDECIDED,
                  ReadingReason.TOO_FEW_PASSES,
                  within + ", but it takes more such readings to make up for the breaches");
    } else {
      double limit = value > max ? max : min;
      String breach =
          number(value) + (value > max ? " is above max " : " is below min ") + number(limit);
      // Stable is as bad if it is past the same limit by at least half as much.
      if (stable != null && (stable - limit) / (value - limit) >= 0.5) {
        finding = ObjectiveFinding.elsewhere(breach, number(stable));
      } else {
        breaches++;
        owed += READINGS_FOR_A_BREACH;
        boolean failed = failureLimit == null ? owed > MOST_OWED : breaches > failureLimit;
        String rule =
            failureLimit != null
                ? ", and failureLimit is " + failureLimit
                : failed ? ", too many for outliers" : ", which may be an outlier";
        String message = breach + "; that is breach " + breaches + rule;
        finding =
            ObjectiveFinding.of(
                failed ? Verdict.FAIL : Verdict.UNDECIDED, ReadingReason.BREACH, message);
      }
    }
    boolean elsewhere = finding.verdict() == Verdict.ELSEWHERE;
    return new ObjectiveJudgement(
        new StepEvidence(end, Counts.NONE, 0, Counts.NONE, elsewhere, passes, breaches, owed),
        RolloutEvidence.NONE,
        finding,
        new ObjectiveJudgement.Figures(value, null, null, null, null, stable),
        null);
  }
}
