package dev.slipway.pools.probe;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Probes one member again and again, one probe at a time, until it is stopped. */
final class Vigil {
  /** Probes start in batches this far apart, since waking a thread costs as much as a probe. */
  private static final long TICK = Duration.ofMillis(50).toNanos();

  /** Members' first probes are spread over this long at most. */
  private static final long LONGEST_SPREAD = Duration.ofSeconds(5).toNanos();

  /** Hears of each probe, on its event loop. */
  interface Listener {
    void probed(Outcome outcome, Verdict before, Verdict after);
  }

  /** Whom it probes, and how. */
  record Task(Target target, Probe probe, PoolHealthCheck check) {
    /** A verdict outlives a change of intervals, thresholds or logging. */
    boolean asksTheSameAs(Task other) {
      return target.equals(other.target) && probe.equals(other.probe);
    }
  }

  private final Task task;
  private final Dialer dialer;
  private final Lane lane;
  private final Listener listener;
  private final long interval;
  private volatile Streak streak;
  private volatile boolean stopped;

  Vigil(Task task, Streak streak, Dialer dialer, Lane lane, Listener listener) {
    this.task = task;
    this.streak = streak;
    this.dialer = dialer;
    this.lane = lane;
    this.listener = listener;
    this.interval = Duration.ofSeconds(task.check().checkIntervalSec()).toNanos();
  }

  Task task() {
    return task;
  }

  Streak streak() {
    return streak;
  }

  void start() {
    long spread = ThreadLocalRandom.current().nextLong(Math.min(interval, LONGEST_SPREAD));
    probeAt((System.nanoTime() + spread) / TICK * TICK);
  }

  void stop() {
    stopped = true;
  }

  private void probeAt(long due) {
    lane.startAt(due, () -> probe(due));
  }

  private void probe(long due) {
    if (!stopped) {
      dialer.probe(
          task.probe(), task.check().timeout(), lane.loop(), outcome -> count(outcome, due));
    }
  }

  private void count(Outcome outcome, long due) {
    if (stopped) {
      return;
    }
    Streak before = streak;
    Streak after = before.after(outcome, task.check());
    streak = after;
    // Turns that a pause has swallowed are skipped. One that a timeout has just overrun is not.
    long turns = Math.max(1, Math.round((double) (System.nanoTime() - due) / interval));
    probeAt(due + turns * interval);
    listener.probed(outcome, before.verdict(), after.verdict());
  }
}
