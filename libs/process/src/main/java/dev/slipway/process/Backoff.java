package dev.slipway.process;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Delays that double from the first to the longest. */
public record Backoff(Duration first, Duration longest) {
  /** For a run that failed. */
  public static final Backoff RUNS = new Backoff(Duration.ofMillis(250), Duration.ofMinutes(2));

  /** For Kafka and PostgreSQL. It is short, because nothing works without them. */
  public static final Backoff SERVERS = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));

  /** The delay after this many failures in a row, with jitter to spread the retries. */
  public Duration after(int failures) {
    long ceiling = Math.min(longest.toMillis(), first.toMillis() << Math.min(failures - 1, 30));
    return Duration.ofMillis(ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1));
  }

  /** Tries until the work succeeds or the thread is interrupted. */
  public <T> T persist(Supplier<T> work, Consumer<RuntimeException> onFailure) {
    for (int failures = 1; ; failures++) {
      try {
        return work.get();
      } catch (RuntimeException e) {
        if (Threads.stopping()) {
          throw e;
        }
        onFailure.accept(e);
        Threads.pause(after(failures));
      }
    }
  }

  /** As {@link #persist}, for work that has no result. */
  public void retry(Runnable work, Consumer<RuntimeException> onFailure) {
    persist(
        () -> {
          work.run();
          return true;
        },
        onFailure);
  }
}
