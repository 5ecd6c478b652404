package dev.slipway.promotion.evidence;

import static dev.slipway.promotion.evidence.Finding.percent;

import dev.slipway.model.kinds.promotion.RolloutStatus.ErrorPattern;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.Observation.Counts;
import java.time.Duration;

/**
 * The sequential test of a counted objective; docs/promotion.md states its error rates. A verdict
 * needs enough requests in the step, by {@link Bounds}, and enough time in the Rollout, by {@link
 * BurstBounds}.
 */
record Counted(double budget, int minSamples) {
  private static final double RISK = 0.01;

  // The latest windows are tested afresh again and again, so each such test may risk far less.
  private static final double RISK_OF_RECENT = 0.0001;

  /** A canary may have bursts that stable never had, so none is failed as if it could not. */
  private static final double LEAST_GAP_SECONDS = 54;

  /** A good canary seldom needs more than this many times the mean. */
  private static final double BAD_LUCK = 4;

  private static final Duration LONGEST_ALLOWANCE = Duration.ofHours(24);

  Judgement judge(Evidence before, History earlier, Counts window, Period period) {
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
    Past past = earlier.past();
    double gapToFail = Math.max(past.gap(), Math.min(2 * interval, LEAST_GAP_SECONDS));
    History history =
        (afresh ? History.afresh(past) : earlier)
            .plus(window.canary(), period.seconds(), budget, Math.min(1, 2 * interval / gapToFail));
    // The canary's own bursts make it wait longer for a pass, and are never its excuse.
    double gap =
        noticeable(Math.max(past.gap(), history.scatter().gap(interval, budget / 2)), period);

    // A long good past would otherwise hide a canary that has just begun to fail.
    boolean stepOver = Bounds.above(step.canary(), budget, RISK);
    boolean turned = !stepOver && Bounds.above(recent.canary(), budget, RISK_OF_RECENT);
    Counts judged = turned ? recent : step;
    Tally canary = judged.canary();
    double byRequests = Bounds.lower(canary, RISK);
    double byTime =
        Math.max(
            history.overForLongerThanABurst() ? budget : 0,
            Math.max(
                BurstBounds.lower(history.time(), gapToFail),
                BurstBounds.lower(history.recent(), gapToFail)));
    double lower = Math.min(byRequests, byTime);
    double upper = Bounds.upper(canary, RISK);
    double upperByTime = gap == 0 ? 0 : BurstBounds.upper(history.time(), gap);
    String count = count(canary, turned);

    boolean over = stepOver || turned;
    boolean shown = over && byTime >= budget;
    // Short of a Fail the canary needs no benefit of the doubt, and a shared burst is no outage if
    // stable has them all the time.
    Tally stable = judged.stable();
    boolean asBad =
        shown
            ? byRequests <= twice(Bounds.upper(stable, RISK))
            : over
                && noticeable(past.gap(), period) == 0
                && canary.share() <= twice(stable.share());
    Finding finding;
    if (asBad && stable.share() > budget) {
      finding =
          new Finding(
              Verdict.ELSEWHERE,
              "CauseElsewhere",
              count
                  + ", but stable is at "
                  + percent(stable.share())
                  + ", so the cause is elsewhere",
              Finding.LOOK_ELSEWHERE);
    } else if (shown) {
      finding =
          new Finding(
              Verdict.FAIL,
              "OverBudget",
              count + "; the true share is at least " + percent(lower),
              Finding.WAIT);
    } else if (window.canary().total() == 0) {
      finding =
          new Finding(
              Verdict.NO_DATA,
              "NoTraffic",
              "the canary's counters did not rise in this window",
              "Check that requests reach the canary.");
    } else if (over) {
      finding = undecided("MayBeABurst", count + ", which may be a passing burst");
    } else {
      finding = passOrWait(canary, upper, upperByTime, recent.canary(), count);
    }
    Evidence evidence =
        new Evidence(
            period.end(), step, seconds, recent, finding.verdict() == Verdict.ELSEWHERE, 0, 0, 0);
    if (canary.total() == 0) {
      return new Judgement(evidence, history, finding, Judgement.Figures.NONE, null);
    }
    return new Judgement(
        evidence,
        history,
        finding,
        new Judgement.Figures(
            canary.share(),
            lower,
            Math.max(upper, upperByTime),
            Math.round(canary.bad()),
            Math.round(canary.total()),
            stable.total() == 0 ? null : stable.share()),
        pace(evidence, history, gap, period));
  }

  private String count(Tally canary, boolean latest) {
    return Math.round(canary.bad())
        + " of "
        + (latest ? "the latest " : "")
        + Math.round(canary.total())
        + " were bad ("
        + percent(canary.share())
        + ") against a budget of "
        + percent(budget);
  }

  private Finding passOrWait(
      Tally canary, double atMost, double atMostByTime, Tally recent, String count) {
    if (canary.total() < minSamples) {
      return new Finding(
          Verdict.UNDECIDED,
          "TooFewSamples",
          count + "; minSamples is " + minSamples,
          "Wait, or send the canary more requests.");
    }
    if (atMostByTime > 2 * budget) {
      return undecided("AwaitingBursts", count + ", but it takes longer to see its bursts");
    }
    String bounded =
        count + "; the true share is at most " + percent(Math.max(atMost, atMostByTime));
    if (canary.share() > budget || atMost > twice(budget)) {
      return undecided("NotEnoughEvidence", bounded);
    }
    return Bounds.above(recent, budget, RISK)
        ? undecided(
            "GettingWorse", count + ", but " + percent(recent.share()) + " of the latest were")
        : new Finding(Verdict.PASS, "WithinBudget", bounded, Finding.WAIT);
  }

  private Pace pace(Evidence evidence, History history, double gap, Period period) {
    Past past = history.past();
    double perRequest = evidence.seconds() / evidence.step().canary().total();
    double good = budget / 2;
    double usual = Math.min(past.share(), good);
    double waiting = gap == 0 ? 0 : BurstBounds.secondsToPass(history.time(), gap, budget, usual);
    double expected =
        Math.max(requestsToPass(usual) * perRequest, gap == 0 ? 0 : evidence.seconds() + waiting);
    double mean =
        Math.max(
            requestsToPass(good) * perRequest,
            BurstBounds.secondsToPass(Tally.NONE, gap, budget, good));
    boolean known = past.span().compareTo(period.interval().multipliedBy(Past.FEWEST_WINDOWS)) >= 0;
    return new Pace(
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
    return Math.max(minSamples, Bounds.requestsToShow(share, twice(budget), RISK));
  }

  /** Bursts of which each window holds many are steady errors. */
  private static double noticeable(double gap, Period period) {
    return gap < period.intervalSeconds() / 6 ? 0 : gap;
  }

  private static Finding undecided(String reason, String message) {
    return new Finding(Verdict.UNDECIDED, reason, message, Finding.WAIT);
  }

  /** Doubles the odds, which is nearly to double a small share, and keeps a large one below 1. */
  private static double twice(double share) {
    return 2 * share / (1 + share);
  }
}
