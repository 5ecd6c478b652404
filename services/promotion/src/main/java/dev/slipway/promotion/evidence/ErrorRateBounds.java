package dev.slipway.promotion.evidence;

import java.util.Arrays;

/**
 * Bounds on the true share of bad requests that may be looked at after every reading.
 *
 * <p>If the true share is q, the likelihood ratio of any other share against q is a martingale with
 * mean 1, and so is an average of such ratios. By Ville's inequality, the chance that it ever
 * reaches 1 / risk is at most the risk. The lower bound is the highest q for which it has.
 */
final class ErrorRateBounds {
  // The large factors tell a broken canary from few requests; the small ones keep the bounds
  // closing in as requests add up.
  private static final double[] ODDS_FACTORS = {1.05, 1.25, 2, 4, 16};
  private static final double[] LOG_FACTORS = Arrays.stream(ODDS_FACTORS).map(Math::log).toArray();
  private static final int HALVINGS = 24;

  private ErrorRateBounds() {}

  /** Whether the true share is shown to be above this one, at this risk of being wrong. */
  static boolean above(ErrorCount count, double share, double risk) {
    double sum = 0;
    for (int i = 0; i < ODDS_FACTORS.length; i++) {
      sum += Math.exp(logRatio(i, count, share));
    }
    return sum / ODDS_FACTORS.length >= 1 / risk;
  }

  static double lower(ErrorCount count, double risk) {
    double shown = 0;
    double notShown = count.share();
    for (int i = 0; i < HALVINGS && notShown > 0; i++) {
      double middle = (shown + notShown) / 2;
      if (above(count, middle, risk)) {
        shown = middle;
      } else {
        notShown = middle;
      }
    }
    return shown;
  }

  static double upper(ErrorCount count, double risk) {
    return 1 - lower(count.inverse(), risk);
  }

  /** About how many requests at one share bring the upper bound down to a higher one. */
  static double requestsToShow(double share, double upper, double risk) {
    double best = 0;
    for (int i = 0; i < ODDS_FACTORS.length; i++) {
      best = Math.max(best, logRatio(i, new ErrorCount(share, 1).inverse(), 1 - upper));
    }
    return Math.log(ODDS_FACTORS.length / risk) / best;
  }

  private static double logRatio(int factor, ErrorCount count, double share) {
    return count.bad() * LOG_FACTORS[factor]
        - count.total() * Math.log1p((ODDS_FACTORS[factor] - 1) * share);
  }
}
