package dev.slipway.promotion.evidence;

/** Requests, and how many of them were bad. */
public record Tally(double bad, double total) {
  public static final Tally NONE = new Tally(0, 0);

  /** Two counters can be a scrape apart, which must not hide a canary that fails every request. */
  public static Tally of(double bad, double total) {
    return new Tally(bad, Math.max(bad, total));
  }

  public Tally plus(Tally more) {
    return new Tally(bad + more.bad, total + more.total);
  }

  public double share() {
    return total == 0 ? 0 : bad / total;
  }

  Tally inverse() {
    return new Tally(total - bad, total);
  }
}
