package dev.slipway.promotion.evidence;

/**
 * Bounds on the true share when errors come in bursts. The evidence is then time, and more requests
 * add nothing. Each {@link ErrorCount} here is of seconds: those read, and those weighted by their
 * bad share.
 *
 * <p>Take bursts that begin at random, a gap apart on average, with exponential sizes and a true
 * share q. After n gaps in which the share was x, exp(n·a·(x/q − 1/(1 − a))) is a martingale for
 * any stake a below 1. Ville's inequality gives bounds that may be looked at after every reading.
 */
final class BurstBounds {
  // The high stake tells a broken canary quickly, and the low one a slight excess in the end.
  private static final double[] STAKES = {0.15, 0.4, 0.7};
  private static final double SURE_OF_LOWER = Math.log(STAKES.length / 0.01);

  // Calibrated: the gap is learnt with some error, and the true risk comes out near 4 %.
  private static final double SURE_OF_UPPER = Math.log(1 / 0.025);

  private BurstBounds() {}

  static double lower(ErrorCount time, double gap) {
    double lower = 0;
    for (double stake : STAKES) {
      double margin = 1 / (1 - stake) + SURE_OF_LOWER * gap / (stake * time.total());
      lower = Math.max(lower, time.share() / margin);
    }
    return lower;
  }

  /** With a stake of −1, which is the quickest for a canary at half its budget. */
  static double upper(ErrorCount time, double gap) {
    double margin = 0.5 - SURE_OF_UPPER * gap / time.total();
    return margin > 0 ? Math.min(1, time.share() / margin) : 1;
  }

  /** The further seconds, at this share, until the upper bound is within twice the budget. */
  static double secondsToPass(ErrorCount time, double gap, double budget, double share) {
    double unspent = budget * time.total() - time.bad();
    return Math.max(0, 2 * SURE_OF_UPPER * gap * budget - unspent) / (budget - share);
  }
}
