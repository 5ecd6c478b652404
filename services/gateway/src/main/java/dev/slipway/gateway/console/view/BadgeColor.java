package dev.slipway.gateway.console.view;

import java.util.Locale;

/** The colour of a state, worst first. A page always gives a word beside the colour. */
public enum BadgeColor {
  BAD,
  /** It waits for a person. */
  HELD,
  BUSY,
  GOOD,
  IDLE;

  public String css() {
    return name().toLowerCase(Locale.ROOT);
  }
}
