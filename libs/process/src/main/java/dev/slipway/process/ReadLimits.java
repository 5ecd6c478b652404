package dev.slipway.process;

import dev.slipway.model.Durations;
import dev.slipway.model.InputLimits;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The value of each {@link Limit}. */
public final class ReadLimits {
  private final Map<Limit, Long> values = new EnumMap<>(Limit.class);
  private final Map<Limit, ReadBudget> budgets = new ConcurrentHashMap<>();

  private ReadLimits(Function<Limit, @Nullable String> settings) {
    for (Limit limit : Limit.values()) {
      String text = settings.apply(limit);
      if (text != null && !text.isEmpty()) {
        values.put(limit, parse(limit, text));
      }
    }
  }

  /** Throws an IllegalArgumentException that names a setting which cannot be read. */
  public static ReadLimits fromEnvironment() {
    return new ReadLimits(limit -> System.getenv(limit.setting()));
  }

  /** The defaults, but for these. */
  public static ReadLimits of(Map<Limit, String> settings) {
    return new ReadLimits(settings::get);
  }

  public long amount(Limit limit) {
    return values.getOrDefault(limit, limit.defaultValue);
  }

  /** For a client that takes its limit as an int. */
  public int asInt(Limit limit) {
    return (int) Math.min(amount(limit), Integer.MAX_VALUE);
  }

  public Duration time(Limit limit) {
    return Duration.ofMillis(amount(limit));
  }

  /** Whether this time has gone by since that reading of {@link System#nanoTime}. */
  public boolean isOver(Limit limit, long since) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since) >= amount(limit);
  }

  /** Throws if the amount is above the limit; {@code what} is the subject of the message. */
  public void require(Limit limit, long amount, String what) {
    if (amount > amount(limit)) {
      throw passed(limit, what);
    }
  }

  public LimitPassed passed(Limit limit, String what) {
    return new LimitPassed(limit, what + " passed " + describe(limit));
  }

  /** As in "the limit of 64 MiB (SLIPWAY_LIMITS_CHART_BYTES)". */
  public String describe(Limit limit) {
    String value =
        limit.isTime()
            ? Durations.format(time(limit))
            : limit.isSize() ? InputLimits.size(amount(limit)) : Long.toString(amount(limit));
    return "the limit of " + value + " (" + limit.setting() + ")";
  }

  /** What all reads under this limit share. */
  public ReadBudget budget(Limit limit) {
    return budgets.computeIfAbsent(limit, unused -> new ReadBudget(this, limit));
  }

  private static long parse(Limit limit, String text) {
    long value =
        limit.isTime()
            ? Durations.parse(text).map(Duration::toMillis).orElse(0L)
            : text.matches("\\d{1,15}") ? Long.parseLong(text) : 0;
    if (value <= 0) {
      throw new IllegalArgumentException(
          "%s must be %s above zero, but is %s"
              .formatted(
                  limit.setting(),
                  limit.isTime()
                      ? "a duration such as 90s,"
                      : limit.isSize() ? "a number of bytes" : "a number",
                  text));
    }
    return value;
  }
}
