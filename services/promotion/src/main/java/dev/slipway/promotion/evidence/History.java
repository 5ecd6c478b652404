package dev.slipway.promotion.evidence;

import java.time.Instant;

/**
 * What a counted objective carries from step to step on one target. Windows count by their length,
 * so that a step with more traffic does not outweigh the others.
 *
 * @param time all windows that had requests, as {@link BurstBounds} takes them
 * @param recent the latest of them, for as long as they are over the budget together
 * @param streak the log of a bet that windows are over the budget, by however little
 */
public record History(Past past, Tally time, Tally recent, double streak, Scatter scatter) {
  public static final History NONE = afresh(Past.NONE);

  private static final double STAKE = 0.9;

  /** Ten windows in a row at twice the budget or more reach it. */
  private static final double LONG_STREAK = 6;

  static History afresh(Past past) {
    return new History(past, Tally.NONE, Tally.NONE, 0, Scatter.NONE);
  }

  /** Stable may have no member left, and what was learnt of it still holds. */
  public History knowing(Past learnt) {
    Past best = learnt.span().compareTo(past.span()) < 0 ? past : learnt;
    return new History(
        new Past(learnt.until(), best.span(), best.share(), best.gap()),
        time,
        recent,
        streak,
        scatter);
  }

  public boolean needsPast(Instant now) {
    return past.outdatedAt(now);
  }

  /** With a {@code weight} below 1, several windows in a row count as one bet. */
  History plus(Tally window, double seconds, double budget, double weight) {
    if (window.total() == 0) {
      return this;
    }
    Tally spent = new Tally(window.share() * seconds, seconds);
    Tally latest = recent.plus(spent);
    double won = Math.log1p(STAKE * (Math.min(2, window.share() / budget) - 1));
    return new History(
        past,
        time.plus(spent),
        latest.share() > budget ? latest : Tally.NONE,
        Math.max(0, streak + weight * won),
        scatter.plus(window));
  }

  boolean overForLongerThanABurst() {
    return streak >= LONG_STREAK;
  }
}
