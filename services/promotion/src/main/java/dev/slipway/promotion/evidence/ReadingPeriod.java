package dev.slipway.promotion.evidence;

import java.time.Duration;
import java.time.Instant;

/** The time that an observation covers. After an outage it is longer than the interval. */
public record ReadingPeriod(Instant start, Instant end, Duration interval) {
  double seconds() {
    return Duration.between(start, end).toMillis() / 1000.0;
  }

  double intervalSeconds() {
    return interval.toMillis() / 1000.0;
  }
}
