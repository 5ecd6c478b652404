package dev.slipway.promotion.evidence;

import static dev.slipway.promotion.evidence.ObjectiveFinding.percent;

import dev.slipway.model.kinds.promotion.RolloutStatus.ErrorPattern;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.ObjectiveJudgement.Figures;
import dev.slipway.promotion.evidence.WindowResult.Counts;
import java.time.Duration;

/**
 * The sequential test of a counted objective. A verdict needs enough requests in the step, by
 * {@link ErrorRateBounds}, and enough time in the Rollout, by {@link BurstBounds}.
 */
record CountedObjectiveJudge(double budget, int minSamples) {
  private static final double RISK = 0.01;

  // The latest windows are tested afresh again and again, so each such test may risk far less.
  private static final double RISK_OF_RECENT = 0.0001;

  /** A canary may have bursts that stable never had, so none is failed as if it could not. */
  private static final double LEAST_GAP_SECONDS = 54;

  /** A good canary seldom needs more than this many times the mean. */
  private static final double BAD_LUCK = 4;

  private static final Duration LONGEST_ALLOWANCE = Duration.ofHours(24);

  ObjectiveJudgement judge(
      StepEvidence before, RolloutEvidence earlier, Counts window, ReadingPeriod period) {
    // Once an outage elsewhere is over, its errors must not be held against the canary.
    boolean afresh =
        before.elsewhere() && window.stable().total() > 0 && window.stable().share() <= budget;
    Counts step = afresh ? window : before.step().plus(window);
    Counts recent = afresh ? window : before.recent().plus(window);
    if (recent.canary().share() <= budget) {
      recent = Counts.NONE;
    }
    double seconds = (afresh ? 0 : before.seconds()) + period.seconds();
    double interval = period.intervalSeconds();
    StableBaseline past = earlier.past();
    double gapToFail = Math.max(past.gap(), Math.min(2 * interval, LEAST_GAP_SECONDS));
    RolloutEvidence history =
        (afresh ? RolloutEvidence.afresh(past) : earlier)
            .plus(window.canary(), period.seconds(), budget, Math.min(1, 2 * interval / gapToFail));
    // The canary's own bursts delay a pass, but never a failure.
    double gap =
        noticeable(Math.max(past.gap(), history.scatter().gap(interval, budget / 2)), period);

    // A long good past would otherwise hide a canary that has just begun to fail.
    boolean stepOver = ErrorRateBounds.above(step.canary(), budget, RISK);
    boolean turned = !stepOver && ErrorRateBounds.above(recent.canary(), budget, RISK_OF_RECENT);
    Counts judged = turned ? recent : step;
    ErrorCount canary = judged.canary();
    double byRequests = ErrorRateBounds.lower(canary, RISK);
    double byTime =
        Math.max(
            history.overForLongerThanABurst() ? budget : 0,
            Math.max(
                BurstBounds.lower(history.time(), gapToFail),
                BurstBounds.lower(history.recent(), gapToFail)));
    double lower = Math.min(byRequests, byTime);
    double upper = ErrorRateBounds.upper(canary, RISK);
    double upperByTime = gap == 0 ? 0 : BurstBounds.upper(history.time(), gap);
    String count = count(canary, turned);

    boolean over = stepOver || turned;
    boolean shown = over && byTime >= budget;
    // Is stable as bad? A canary that would fail is compared by its bounds, any other by its share.
    // A burst on both tracks is no outage if stable always has bursts.
    ErrorCount stable = judged.stable();
    boolean asBad =
        shown
            ? byRequests <= twice(ErrorRateBounds.upper(stable, RISK))
            : over
                && noticeable(past.gap(), period) == 0
                && canary.share() <= twice(stable.share());
    ObjectiveFinding finding;
    if (asBad && stable.share() > budget) {
      finding = ObjectiveFinding.elsewhere(count, percent(stable.share()));
    } else if (shown) {
      String message = count + "; the true share is at least " + percent(lower);
      finding = ObjectiveFinding.of(Verdict.FAIL, ReadingReason.OVER_BUDGET, message);
    } else if (window.canary().total() == 0) {
      String message = "the canary's counters did not rise in this window";
      finding = ObjectiveFinding.of(Verdict.NO_DATA, ReadingReason.NO_TRAFFIC, message);
    } else if (over) {
      finding = undecided(ReadingReason.MAY_BE_A_BURST, count + ", which may be a passing burst");
    } else {
      finding = passOrWait(canary, upper, upperByTime, recent.canary(), count);
    }
    StepEvidence evidence =
        new StepEvidence(
            period.end(), step, seconds, recent, finding.verdict() == Verdict.ELSEWHERE, 0, 0, 0);
    if (canary.total() == 0) {
      return new ObjectiveJudgement(evidence, history, finding, Figures.NONE, null);
    }
    Figures figures =
        new Figures(
            canary.share(),
            lower,
            Math.max(upper, upperByTime),
            Math.round(canary.bad()),
            Math.round(canary.total()),
            stable.total() == 0 ? null : stable.share());
    VerdictEstimate estimate = estimate(evidence, history, gap, period);
    return new ObjectiveJudgement(evidence, history, finding, figures, estimate);
  }

  private String count(ErrorCount canary, boolean latest) {
    String total = (latest ? "the latest " : "") + Math.round(canary.total());
    return "%s of %s were bad (%s) against a budget of %s"
        .formatted(Math.round(canary.bad()), total, percent(canary.share()), percent(budget));
  }

  private ObjectiveFinding passOrWait(
      ErrorCount canary, double atMost, double atMostByTime, ErrorCount recent, String count) {
    if (canary.total() < minSamples) {
      return undecided(ReadingReason.TOO_FEW_SAMPLES, count + "; minSamples is " + minSamples);
    }
    if (atMostByTime > 2 * budget) {
      return undecided(
          ReadingReason.AWAITING_BURSTS, count + ", but it takes longer to see its bursts");
    }
    String bounded =
        count + "; the true share is at most " + percent(Math.max(atMost, atMostByTime));
    if (canary.share() > budget || atMost > twice(budget)) {
      return undecided(ReadingReason.NOT_ENOUGH_EVIDENCE, bounded);
    }
    return ErrorRateBounds.above(recent, budget, RISK)
        ? undecided(
            ReadingReason.GETTING_WORSE,
            count + ", but " + percent(recent.share()) + " of the latest were")
        : ObjectiveFinding.of(Verdict.PASS, ReadingReason.WITHIN_BUDGET, bounded);
  }

  private VerdictEstimate estimate(
      StepEvidence evidence, RolloutEvidence history, double gap, ReadingPeriod period) {
    StableBaseline past = history.past();
    double perRequest = evidence.seconds() / evidence.step().canary().total();
    double good = budget / 2;
    double usual = Math.min(past.share(), good);
    double waiting = gap == 0 ? 0 : BurstBounds.secondsToPass(history.time(), gap, budget, usual);
    double expected =
        Math.max(requestsToPass(usual) * perRequest, gap == 0 ? 0 : evidence.seconds() + waiting);
    double mean =
        Math.max(
            requestsToPass(good) * perRequest,
            BurstBounds.secondsToPass(ErrorCount.NONE, gap, budget, good));
    boolean known =
        past.span().compareTo(period.interval().multipliedBy(StableBaseline.FEWEST_WINDOWS)) >= 0;
    return new VerdictEstimate(
        gap > 0 ? ErrorPattern.BURSTY : known ? ErrorPattern.STEADY : ErrorPattern.UNKNOWN,
        gap > 0 && noticeable(past.gap(), period) == 0,
        past.span(),
        // No verdict comes between two readings, and no Duration is written beyond years.
        period
            .interval()
            .multipliedBy((long) Math.ceil(Math.min(expected, 1e8) / period.intervalSeconds())),
        Duration.ofSeconds(Math.min((long) (BAD_LUCK * mean), LONGEST_ALLOWANCE.toSeconds())));
  }

  private double requestsToPass(double share) {
    return Math.max(minSamples, ErrorRateBounds.requestsToShow(share, twice(budget), RISK));
  }

  /** Bursts of which each window holds many are steady errors. */
  private static double noticeable(double gap, ReadingPeriod period) {
    return gap < period.intervalSeconds() / 6 ? 0 : gap;
  }

  private static ObjectiveFinding undecided(ReadingReason reason, String message) {
    return ObjectiveFinding.of(Verdict.UNDECIDED, reason, message);
  }

  /** Doubles the odds, which is nearly to double a small share, and keeps a large one below 1. */
  private static double twice(double share) {
    return 2 * share / (1 + share);
  }
}
