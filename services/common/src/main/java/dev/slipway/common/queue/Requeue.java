package dev.slipway.common.queue;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** When a key runs again if nothing wakes it first. */
public sealed interface Requeue {
  /** Not at all. */
  record Idle() implements Requeue {}

  /** After a delay. */
  record After(Duration delay) implements Requeue {}

  /**
   * After a back-off that grows with each failure in a row.
   *
   * @param latest null for as late as the back-off goes
   */
  record Retry(@Nullable Duration latest) implements Requeue {
    public Retry() {
      this(null);
    }

    Duration after(Duration backoff) {
      return latest != null && latest.compareTo(backoff) < 0 ? latest : backoff;
    }
  }
}
