package dev.slipway.model;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A cron schedule on the clocks of a time zone, with an optional sixth field for the year. A time
 * that the clocks skip is met as much later as they jump, and one that they repeat is met only the
 * first time.
 *
 * @param years empty for all
 */
public record ZonedCron(Cron wallClock, Set<Integer> years, ZoneId zone) {
  private static final List<String> MONTHS =
      List.of("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC");
  private static final List<String> WEEKDAYS =
      List.of("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT");
  private static final Pattern YEARS = Pattern.compile("(2\\d{3})(?:-(2\\d{3}))?");

  /** More than any clock change moves a time. */
  private static final Duration MARGIN = Duration.ofHours(3);

  public static Optional<ZonedCron> parse(String text, ZoneId zone) {
    String[] fields = text.strip().toUpperCase(Locale.ROOT).split("\\s+", -1);
    if (text.length() > Cron.LONGEST || (fields.length != 5 && fields.length != 6)) {
      return Optional.empty();
    }
    // Sunday ends a range as 7, and starts one as 0.
    String weekdays = numbered(fields[4].replaceAll("(?<!SUN)-SUN", "-7"), WEEKDAYS, 0);
    return Cron.parse(
            String.join(
                " ", fields[0], fields[1], fields[2], numbered(fields[3], MONTHS, 1), weekdays))
        .flatMap(
            cron ->
                years(fields.length == 6 ? fields[5] : "*")
                    .map(years -> new ZonedCron(cron, years, zone)));
  }

  /** Whether it has started less than this much real time ago. */
  public boolean startedWithin(Duration duration, Instant now) {
    Instant earliest = now.minus(duration);
    LocalDateTime end = LocalDateTime.ofInstant(now, zone).plus(MARGIN);
    LocalDateTime start = next(LocalDateTime.ofInstant(earliest, zone).minus(MARGIN));
    while (!start.isAfter(end)) {
      if (!years.isEmpty() && !years.contains(start.getYear())) {
        start = next(LocalDateTime.of(start.getYear(), 12, 31, 23, 59));
        continue;
      }
      Instant at = start.atZone(zone).toInstant();
      if (at.isAfter(earliest) && !at.isAfter(now)) {
        return true;
      }
      start = next(start);
    }
    return false;
  }

  /** Its first start after this time. It must have no years. */
  public Instant nextStart(Instant after) {
    LocalDateTime start = next(LocalDateTime.ofInstant(after, zone).minus(MARGIN));
    while (!start.atZone(zone).toInstant().isAfter(after)) {
      start = next(start);
    }
    return start.atZone(zone).toInstant();
  }

  private LocalDateTime next(LocalDateTime after) {
    return LocalDateTime.ofInstant(wallClock.next(after.toInstant(ZoneOffset.UTC)), ZoneOffset.UTC);
  }

  private static String numbered(String field, List<String> names, int first) {
    String text = field;
    for (int i = 0; i < names.size(); i++) {
      text = text.replaceAll("\\b" + names.get(i) + "\\b", Integer.toString(first + i));
    }
    return text;
  }

  private static Optional<Set<Integer>> years(String field) {
    Set<Integer> years = new HashSet<>();
    if (field.equals("*")) {
      return Optional.of(years);
    }
    for (String part : field.split(",", -1)) {
      Matcher range = YEARS.matcher(part);
      if (!range.matches()) {
        return Optional.empty();
      }
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (last < first) {
        return Optional.empty();
      }
      IntStream.rangeClosed(first, last).forEach(years::add);
    }
    return Optional.of(years);
  }
}
