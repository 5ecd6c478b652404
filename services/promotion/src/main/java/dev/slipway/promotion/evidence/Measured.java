package dev.slipway.promotion.evidence;

import static dev.slipway.promotion.evidence.Finding.number;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.Observation.Counts;
import dev.slipway.promotion.evidence.Observation.Measure;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Judges a measured objective against its limits. */
record Measured(double min, double max, @Nullable Integer failureLimit) {
  // With no failureLimit, breaches wear off, so that outliers cannot add up in a long step.
  private static final int READINGS_FOR_A_BREACH = 2;
  private static final int MOST_OWED = 4 * READINGS_FOR_A_BREACH;

  static Measured of(Objective objective) {
    return new Measured(
        requireNonNullElse(objective.min(), Double.NEGATIVE_INFINITY),
        requireNonNullElse(objective.max(), Double.POSITIVE_INFINITY),
        objective.failureLimit());
  }

  Judgement judge(Evidence before, Measure window, Instant end) {
    double value = window.canary();
    Double stable = window.stable();
    int passes = before.passes();
    int breaches = before.breaches();
    int owed = before.owed();
    Finding finding;
    if (value >= min && value <= max) {
      passes++;
      owed = Math.max(0, owed - 1);
      String within = number(value) + " is within its limits";
      finding =
          (failureLimit == null ? owed == 0 : passes > breaches)
              ? new Finding(Verdict.PASS, "WithinLimits", within, Finding.WAIT)
              : new Finding(
                  Verdict.UNDECIDED,
                  "TooFewPasses",
                  within + ", but it takes more such readings to make up for the breaches",
                  Finding.WAIT);
    } else {
      double limit = value > max ? max : min;
      String breach =
          number(value) + (value > max ? " is above max " : " is below min ") + number(limit);
      // Stable is as bad if it is past the same limit by at least half as much.
      if (stable != null && (stable - limit) / (value - limit) >= 0.5) {
        finding =
            new Finding(
                Verdict.ELSEWHERE,
                "CauseElsewhere",
                breach + ", but stable is at " + number(stable) + ", so the cause is elsewhere",
                Finding.LOOK_ELSEWHERE);
      } else {
        breaches++;
        owed += READINGS_FOR_A_BREACH;
        boolean failed = failureLimit == null ? owed > MOST_OWED : breaches > failureLimit;
        String rule =
            failureLimit != null
                ? ", and failureLimit is " + failureLimit
                : failed ? ", too many for outliers" : ", which may be an outlier";
        finding =
            new Finding(
                failed ? Verdict.FAIL : Verdict.UNDECIDED,
                "Breach",
                breach + "; that is breach " + breaches + rule,
                Finding.WAIT);
      }
    }
    boolean elsewhere = finding.verdict() == Verdict.ELSEWHERE;
    return new Judgement(
        new Evidence(end, Counts.NONE, 0, Counts.NONE, elsewhere, passes, breaches, owed),
        History.NONE,
        finding,
        new Judgement.Figures(value, null, null, null, null, stable),
        null);
  }
}
