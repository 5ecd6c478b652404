package dev.slipway.promotion.evidence;

/**
 * How much the share of errors jumps from one window to the next, beyond what chance explains.
 * Neighbours are compared, and not each window with the mean, so that a slow drift through the day
 * or a mended bug does not look like bursts.
 *
 * @param jumps the squared differences, each weighted by the requests behind it
 * @param chance what {@code jumps} would be if requests failed independently
 */
public record ErrorRateVariance(
    ErrorCount last,
    ErrorCount sum,
    double jumps,
    double chance,
    double chanceSquared,
    double weight) {
  static final ErrorRateVariance NONE =
      new ErrorRateVariance(ErrorCount.NONE, ErrorCount.NONE, 0, 0, 0, 0);

  private static final double STANDARD_ERRORS = 4;

  /** Bursts that are rarer than this cannot be waited for. */
  private static final double LONGEST_GAP_SECONDS = 1200;

  ErrorRateVariance plus(ErrorCount window) {
    if (window.total() == 0) {
      return this;
    }
    double requests = last.total() * window.total() / (last.total() + window.total());
    double jump = window.share() - last.share();
    double share = last.plus(window).share();
    double expected = requests == 0 ? 0 : share * (1 - share);
    return new ErrorRateVariance(
        window,
        sum.plus(window),
        jumps + requests * jump * jump,
        chance + expected,
        chanceSquared + expected * expected,
        weight + 2 * requests);
  }

  /**
   * The mean seconds between bursts, of random size and at random times, that would scatter windows
   * of this length as much. It is zero for steady errors.
   *
   * @param leastShare errors that stay far below this share count for less, however they come
   */
  double gap(double windowSeconds, double leastShare) {
    // A squared normal has twice its mean's square as variance, and neighbours share a window.
    if (jumps - chance <= STANDARD_ERRORS * Math.sqrt(3 * chanceSquared)) {
      return 0;
    }
    double variance = (jumps - chance) / weight;
    double share = Math.max(sum.share(), leastShare);
    return Math.min(LONGEST_GAP_SECONDS, windowSeconds * variance / (2 * share * share));
  }
}
