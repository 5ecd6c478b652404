package dev.slipway.promotion.query;

import java.time.Duration;
import java.time.Instant;

/**
 * The time after {@code start}, up to and with {@code end}.
 *
 * @param floor no increase is counted from a sample before this
 * @param rolloutStart a series that has no sample before this starts at zero
 * @param freshness how long before the end the newest sample may be
 */
public record QueryWindow(
    Instant start, Instant end, Instant floor, Instant rolloutStart, Duration freshness) {
  Duration length() {
    return Duration.between(start, end);
  }
}
