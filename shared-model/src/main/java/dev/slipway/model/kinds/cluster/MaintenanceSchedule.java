package dev.slipway.model.kinds.cluster;

import dev.slipway.model.Default;
import dev.slipway.model.Durations;
import dev.slipway.model.Field;
import dev.slipway.model.Metadata;
import dev.slipway.model.ZonedCron;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * When a Fleet's release, or a node's reboot or upgrade, may start. Heals and rollbacks never wait.
 *
 * @param timezone of the windows and the freezes, such as {@code Europe/Berlin}
 * @param windows left out, it is open outside the freezes
 * @param freezes no window opens during one
 */
public record MaintenanceSchedule(
    @Default("\"UTC\"") String timezone, List<Window> windows, List<Freeze> freezes) {
  /** On a cluster that a person has opened: the time until which it is open. */
  public static final String OPEN_UNTIL = "slipway.dev/open-until";

  /** The reason that every service gives for a wait on a window. */
  public static final String AWAITING_WINDOW = "AwaitingWindow";

  public static final Duration LONGEST_WINDOW = Duration.ofDays(7);

  private static final int MOST_ENTRIES = 100;
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm VV", Locale.ROOT);

  /**
   * A time in which changes may start.
   *
   * @param start a cron schedule of five fields
   * @param duration how long it stays open
   */
  public record Window(String start, Duration duration) {}

  /**
   * A time in which no change starts.
   *
   * @param from a date, or a date and time such as {@code 2027-12-20T18:00}
   * @param until likewise; a date counts whole
   */
  public record Freeze(String from, String until) {}

  /**
   * The cluster is closed.
   *
   * @param why a clause that says until when
   */
  public record Closure(Instant until, String why) {}

  public static boolean isOpenedByHand(Metadata cluster, Instant now) {
    return Optional.ofNullable(cluster.annotations().get(OPEN_UNTIL))
        .flatMap(text -> timeOf(text, false, ZoneOffset.UTC))
        .filter(now::isBefore)
        .isPresent();
  }

  Optional<Closure> closure(Instant now) {
    ZoneId zone = ZoneId.of(timezone);
    Instant time = now;
    for (Instant next = step(time, zone); next.isAfter(time); next = step(time, zone)) {
      time = next;
    }
    String cause =
        thaw(now, zone).isAfter(now) ? "is frozen" : "is outside its maintenance windows";
    return time.equals(now)
        ? Optional.empty()
        : Optional.of(
            new Closure(time, cause + ", and opens at " + CLOCK.format(time.atZone(zone))));
  }

  /** The end of a freeze, else the next window, else the same time. */
  private Instant step(Instant time, ZoneId zone) {
    Instant thaw = thaw(time, zone);
    return thaw.isAfter(time)
        ? thaw
        : windows.stream()
            .map(
                window -> {
                  ZonedCron start = ZonedCron.parse(window.start(), zone).orElseThrow();
                  return start.startedWithin(window.duration(), time)
                      ? time
                      : start.nextStart(time);
                })
            .min(Comparator.naturalOrder())
            .orElse(time);
  }

  private Instant thaw(Instant time, ZoneId zone) {
    return freezes.stream()
        .filter(freeze -> !timeOf(freeze.from(), false, zone).orElseThrow().isAfter(time))
        .map(freeze -> timeOf(freeze.until(), true, zone).orElseThrow())
        .filter(time::isBefore)
        .max(Comparator.naturalOrder())
        .orElse(time);
  }

  void check(Field schedule) {
    if (!ZoneId.getAvailableZoneIds().contains(timezone)) {
      schedule.at("timezone").reject("must be a time zone, such as Europe/Berlin or UTC");
      return;
    }
    ZoneId zone = ZoneId.of(timezone);
    schedule.require(
        windows.size() + freezes.size() <= MOST_ENTRIES,
        "takes at most " + MOST_ENTRIES + " windows and freezes");
    schedule
        .at("windows")
        .each(
            windows,
            (window, field) -> {
              field
                  .at("start")
                  .require(
                      ZonedCron.parse(window.start(), zone)
                          .filter(cron -> cron.years().isEmpty())
                          .isPresent(),
                      "must be a cron schedule of five fields whose day exists, such as \"0 1 * * 2-4\"");
              field
                  .at("duration")
                  .require(
                      !window.duration().isZero()
                          && window.duration().compareTo(LONGEST_WINDOW) <= 0,
                      "must be above 0 and at most " + Durations.format(LONGEST_WINDOW));
            });
    schedule
        .at("freezes")
        .each(
            freezes,
            (freeze, field) -> {
              Optional<Instant> from = timeOf(freeze.from(), false, zone);
              Optional<Instant> until = timeOf(freeze.until(), true, zone);
              String form = "must be a date such as 2027-12-20, or a time such as 2027-12-20T18:00";
              field.at("from").require(from.isPresent(), form);
              field.at("until").require(until.isPresent(), form);
              field
                  .at("until")
                  .require(
                      from.isEmpty() || until.isEmpty() || until.get().isAfter(from.get()),
                      "must not be before from");
            });
  }

  private static Optional<Instant> timeOf(String text, boolean endOfDay, ZoneId zone) {
    if (!text.matches("\\d{4}-.*")) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          text.contains("T")
              ? Instant.from(DateTimeFormatter.ISO_DATE_TIME.withZone(zone).parse(text))
              : LocalDate.parse(text).plusDays(endOfDay ? 1 : 0).atStartOfDay(zone).toInstant());
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
