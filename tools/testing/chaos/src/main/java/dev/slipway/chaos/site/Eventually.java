package dev.slipway.chaos.site;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Retries until success or a deadline. Exceptions are retried too, since faults cause them. */
public final class Eventually {
  private static final Duration LIMIT = Duration.ofMinutes(8);
  private static final Duration INTERVAL = Duration.ofMillis(700);

  private Eventually() {}

  public static <T> T untilPresent(String what, Supplier<Optional<T>> attempt) {
    AtomicReference<String> lastFailure = new AtomicReference<>("");
    try {
      return Awaitility.await()
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .pollDelay(Duration.ZERO)
          .pollInterval(INTERVAL)
          .atMost(LIMIT)
          .until(
              () -> {
                try {
                  lastFailure.set("");
                  return attempt.get();
                } catch (RuntimeException e) {
                  lastFailure.set(": " + e.getMessage());
                  return Optional.<T>empty();
                }
              },
              Optional::isPresent)
          .orElseThrow();
    } catch (ConditionTimeoutException e) {
      throw new IllegalStateException(
          "Waited %d minutes for %s%s".formatted(LIMIT.toMinutes(), what, lastFailure.get()), e);
    }
  }

  public static void until(String what, BooleanSupplier condition) {
    untilPresent(what, () -> Optional.of(condition.getAsBoolean()).filter(holds -> holds));
  }

  public static <T> T get(String what, Supplier<T> attempt) {
    return untilPresent(what, () -> Optional.of(attempt.get()));
  }

  public static void run(String what, Runnable attempt) {
    until(
        what,
        () -> {
          attempt.run();
          return true;
        });
  }
}
