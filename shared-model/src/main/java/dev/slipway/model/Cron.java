package dev.slipway.model;

import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A five-field cron schedule, in UTC. As in cron, a day counts if either of two restricted day
 * fields matches.
 */
public record Cron(
    Set<Integer> minutes,
    Set<Integer> hours,
    Set<Integer> days,
    Set<Integer> months,
    Set<Integer> weekdays,
    boolean eitherDay) {
  private static final Pattern PART =
      Pattern.compile("(?:\\*|(\\d{1,2})(?:-(\\d{1,2}))?)(?:/([1-9]\\d?))?");
  private static final Map<String, String> NAMED =
      Map.of("@hourly", "0 * * * *", "@daily", "0 0 * * *", "@weekly", "0 0 * * 0");

  /** The 29th of February can be eight years away. */
  private static final int YEARS_SEARCHED = 9;

  /** Empty if the text is no schedule, or names no day that exists. */
  public static Optional<Cron> parse(String text) {
    String[] fields = NAMED.getOrDefault(text, text).strip().split("\\s+", -1);
    if (fields.length != 5) {
      return Optional.empty();
    }
    try {
      Cron cron =
          new Cron(
              values(fields[0], 0, 59),
              values(fields[1], 0, 23),
              values(fields[2], 1, 31),
              values(fields[3], 1, 12),
              values(fields[4], 0, 7).stream().map(day -> day % 7).collect(toSet()),
              !fields[2].startsWith("*") && !fields[4].startsWith("*"));
      return cron.search(Instant.EPOCH).map(unused -> cron);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** The first time of the schedule after this one. */
  public Instant next(Instant after) {
    return search(after).orElseThrow();
  }

  private Optional<Instant> search(Instant after) {
    ZonedDateTime time =
        after.atZone(ZoneOffset.UTC).truncatedTo(ChronoUnit.MINUTES).plusMinutes(1);
    ZonedDateTime end = time.plusYears(YEARS_SEARCHED);
    while (time.isBefore(end)) {
      if (!matchesDay(time)) {
        time = time.truncatedTo(ChronoUnit.DAYS).plusDays(1);
      } else if (hours.contains(time.getHour()) && minutes.contains(time.getMinute())) {
        return Optional.of(time.toInstant());
      } else {
        time = time.plusMinutes(1);
      }
    }
    return Optional.empty();
  }

  private boolean matchesDay(ZonedDateTime time) {
    boolean day = days.contains(time.getDayOfMonth());
    boolean weekday = weekdays.contains(time.getDayOfWeek().getValue() % 7);
    return months.contains(time.getMonthValue()) && (eitherDay ? day || weekday : day && weekday);
  }

  private static Set<Integer> values(String field, int least, int most) {
    Set<Integer> values = new HashSet<>();
    for (String text : field.split(",", -1)) {
      Matcher part = PART.matcher(text);
      if (!part.matches()) {
        throw new IllegalArgumentException(text);
      }
      int first = number(part.group(1), least);
      int last =
          number(part.group(2), part.group(1) == null || part.group(3) != null ? most : first);
      if (first < least || last > most || first > last) {
        throw new IllegalArgumentException(text);
      }
      int step = number(part.group(3), 1);
      IntStream.iterate(first, value -> value <= last, value -> value + step).forEach(values::add);
    }
    return values;
  }

  private static int number(@Nullable String digits, int fallback) {
    return digits == null ? fallback : Integer.parseInt(digits);
  }
}
