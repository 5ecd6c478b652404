package dev.slipway.promotion.notify;

import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/**
 * Why one post failed.
 *
 * @param statusCode 0 if there was no reply
 * @param askedPause how long the receiver has asked to be left alone; zero if it has not
 */
public record DeliveryFault(String why, int statusCode, Duration askedPause) {
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

  static DeliveryFault unanswered(String why) {
    return new DeliveryFault(why, 0, Duration.ZERO);
  }

  static DeliveryFault answered(int statusCode, HttpHeaders headers, Instant now) {
    // GitHub names the end of a spent rate limit in headers of its own.
    Optional<Instant> reset =
        headers
            .firstValue("x-ratelimit-remaining")
            .filter("0"::equals)
            .flatMap(spent -> headers.firstValue("x-ratelimit-reset"))
            .flatMap(text -> time(text, Instant.EPOCH));
    Duration pause =
        headers
            .firstValue("retry-after")
            .flatMap(text -> time(text, now))
            .or(() -> reset)
            .filter(now::isBefore)
            .map(end -> Duration.between(now, end))
            .orElse(Duration.ZERO);
    return new DeliveryFault(
        "it answered " + statusCode,
        statusCode,
        pause.compareTo(LONGEST_PAUSE) > 0 ? LONGEST_PAUSE : pause);
  }

  /** An HTTP date, or seconds from the start. */
  private static Optional<Instant> time(String text, Instant start) {
    if (text.matches("\\d{1,12}")) {
      return Optional.of(start.plusSeconds(Long.parseLong(text)));
    }
    try {
      return Optional.of(DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
