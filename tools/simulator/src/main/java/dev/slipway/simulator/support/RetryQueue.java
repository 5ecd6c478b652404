package dev.slipway.simulator.support;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one job at a time on a thread of its own, once for each key however often that was asked
 * for, and again after a failure.
 */
public final class RetryQueue<K> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RetryQueue.class);
  private static final Duration FIRST_RETRY = Duration.ofMillis(50);
  private static final int MOST_DOUBLINGS = 6;
  // Conflicts and caches that lag are routine, so the first failures go unreported.
  private static final int FAILURES_BEFORE_WARNING = 4;

  private record Planned(long dueNanos, Future<?> run) {}

  private final String name;
  private final Consumer<K> job;
  private final ScheduledThreadPoolExecutor thread;
  private final Map<K, Planned> planned = new HashMap<>();
  private final Map<K, Integer> failures = new HashMap<>();

  public RetryQueue(String name, Consumer<K> job) {
    this.name = name;
    this.job = job;
    this.thread = new ScheduledThreadPoolExecutor(1, task -> new Thread(task, name));
    thread.setRemoveOnCancelPolicy(true);
  }

  public void add(K key) {
    addAfter(key, Duration.ZERO);
  }

  /** Plans a run, unless one is planned sooner. */
  public synchronized void addAfter(K key, Duration delay) {
    long due = System.nanoTime() + delay.toNanos();
    Planned other = planned.get(key);
    if (thread.isShutdown() || (other != null && other.dueNanos() - due <= 0)) {
      return;
    }
    if (other != null) {
      other.run().cancel(false);
    }
    planned.put(
        key,
        new Planned(due, thread.schedule(() -> run(key), delay.toNanos(), TimeUnit.NANOSECONDS)));
  }

  /** Interrupts the job that runs, and waits for it to end. */
  @Override
  public void close() {
    synchronized (this) {
      thread.shutdownNow();
    }
    try {
      if (!thread.awaitTermination(10, TimeUnit.SECONDS)) {
        LOG.warn("{} did not stop in time", name);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run(K key) {
    synchronized (this) {
      planned.remove(key);
    }
    try {
      job.accept(key);
      failures.remove(key);
    } catch (RuntimeException e) {
      int count = failures.merge(key, 1, Integer::sum);
      if (count == FAILURES_BEFORE_WARNING) {
        LOG.warn("{}: {} keeps failing and will be tried again: {}", name, key, e.toString());
      }
      addAfter(key, FIRST_RETRY.multipliedBy(1L << Math.min(count - 1, MOST_DOUBLINGS)));
    }
  }
}
