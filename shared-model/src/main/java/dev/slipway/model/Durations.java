package dev.slipway.model;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Kubernetes users write them: {@code 90s}, {@code 5m}, {@code 1h30m}. */
public final class Durations {
  /** Matches every duration, and the empty text. */
  public static final String PATTERN =
      "(?:(\\d{1,6})h)?(?:(\\d{1,8})m)?(?:(\\d{1,9})s)?(?:(\\d{1,12})ms)?";

  private static final Pattern FORM = Pattern.compile(PATTERN);
  private static final List<ChronoUnit> UNITS =
      List.of(ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS, ChronoUnit.MILLIS);

  /** Minutes can add up to more hours than {@link #PATTERN} would read back. */
  public static final Duration TOO_LONG = Duration.ofHours(1_000_000);

  private Durations() {}

  public static Optional<Duration> parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (text.isEmpty() || !parts.matches()) {
      return Optional.empty();
    }
    Duration total = Duration.ZERO;
    for (int i = 0; i < UNITS.size(); i++) {
      String amount = parts.group(i + 1);
      if (amount != null) {
        total = total.plus(Long.parseLong(amount), UNITS.get(i));
      }
    }
    return total.compareTo(TOO_LONG) < 0 ? Optional.of(total) : Optional.empty();
  }

  public static String format(Duration duration) {
    String text =
        part(duration.toHours(), "h")
            + part(duration.toMinutesPart(), "m")
            + part(duration.toSecondsPart(), "s")
            + part(duration.toMillisPart(), "ms");
    return text.isEmpty() ? "0s" : text;
  }

  private static String part(long amount, String unit) {
    return amount == 0 ? "" : amount + unit;
  }
}
