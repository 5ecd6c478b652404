package dev.slipway.promotion.notify;

/** A receiver's Secret is missing or wrong. The message quotes none of its values. */
public final class UnusableSecret extends RuntimeException {
  public UnusableSecret(String why) {
    super(why, null, false, false);
  }
}
