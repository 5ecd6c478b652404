package dev.slipway.process;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Repeats a quick check on work whose own thread may be blocked in a read. */
public final class Watchdog implements AutoCloseable {
  private static final int INTERVAL_MILLIS = 25;
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, Threads.named("watchdog"));

  private final Future<?> checks;

  /** The check must neither block nor throw. */
  public Watchdog(Runnable check) {
    checks =
        TIMER.scheduleWithFixedDelay(
            check, INTERVAL_MILLIS, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    checks.cancel(false);
  }
}
