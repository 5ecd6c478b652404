package dev.slipway.promotion.evidence;

/** Requests, and how many of them were bad. */
public record ErrorCount(double bad, double total) {
  public static final ErrorCount NONE = new ErrorCount(0, 0);

  /** Two counters can be a scrape apart, which must not hide a canary that fails every request. */
  public static ErrorCount of(double bad, double total) {
    return new ErrorCount(bad, Math.max(bad, total));
  }

  public ErrorCount plus(ErrorCount more) {
    return new ErrorCount(bad + more.bad, total + more.total);
  }

  public double share() {
    return total == 0 ? 0 : bad / total;
  }

  ErrorCount inverse() {
    return new ErrorCount(total - bad, total);
  }
}
