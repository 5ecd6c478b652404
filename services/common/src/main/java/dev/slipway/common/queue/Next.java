package dev.slipway.common.queue;

import java.time.Duration;

/** When a key runs again if nothing wakes it first. */
public sealed interface Next {
  /** Not at all. */
  record Idle() implements Next {}

  /** After a delay. */
  record After(Duration delay) implements Next {}

  /** After a back-off that grows with each failure in a row. */
  record Retry() implements Next {}
}
