package dev.slipway.gateway.console.view;

import dev.slipway.model.Attention;
import java.util.Locale;

/** The colour of a state, worst first. A page always gives a word beside the colour. */
public enum BadgeColor {
  BAD,
  /** It waits for a person. */
  HELD,
  BUSY,
  GOOD,
  IDLE;

  static BadgeColor of(Attention attention) {
    return switch (attention) {
      case FAILED -> BAD;
      case HELD -> HELD;
      case WAITING -> BUSY;
      case SUSPENDED -> IDLE;
      case NONE -> GOOD;
    };
  }

  public String css() {
    return name().toLowerCase(Locale.ROOT);
  }
}
