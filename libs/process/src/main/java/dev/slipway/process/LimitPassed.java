package dev.slipway.process;

/** A server or a program has exceeded a {@link Limit}. The message names it. */
public final class LimitPassed extends RuntimeException {
  private final Limit limit;

  LimitPassed(Limit limit, String message) {
    super(message);
    this.limit = limit;
  }

  public Limit limit() {
    return limit;
  }

  public String message() {
    return String.valueOf(getMessage());
  }
}
