package dev.slipway.pools.probe;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Probes one member again and again, one probe at a time, until it is stopped. */
final class MemberProber {
  /** Probes start in batches this far apart, since waking a thread costs as much as a probe. */
  private static final long TICK = Duration.ofMillis(50).toNanos();

  /** Members' first probes are spread over this long at most. */
  private static final long LONGEST_SPREAD = Duration.ofSeconds(5).toNanos();

  /** Is called after each probe, on its event loop. */
  interface Listener {
    void probed(ProbeResult outcome, ProbeVerdict before, ProbeVerdict after);
  }

  /** Whom it probes, and how. */
  record Task(ProbeTarget target, ProbeRequest probe, PoolHealthCheck check) {
    /** A verdict outlives a change of intervals, thresholds or logging. */
    boolean asksTheSameAs(Task other) {
      return target.equals(other.target) && probe.equals(other.probe);
    }
  }

  private final Task task;
  private final ProbeClient client;
  private final ProbeScheduler scheduler;
  private final Listener listener;
  private final long interval;
  private volatile ProbeStreak streak;
  private volatile boolean stopped;

  MemberProber(
      Task task,
      ProbeStreak streak,
      ProbeClient client,
      ProbeScheduler scheduler,
      Listener listener) {
    this.task = task;
    this.streak = streak;
    this.client = client;
    this.scheduler = scheduler;
    this.listener = listener;
    this.interval = Duration.ofSeconds(task.check().checkIntervalSec()).toNanos();
  }

  Task task() {
    return task;
  }

  ProbeStreak streak() {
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
    scheduler.startAt(due, () -> probe(due));
  }

  private void probe(long due) {
    if (!stopped) {
      client.probe(
          task.probe(), task.check().timeout(), scheduler.loop(), outcome -> count(outcome, due));
    }
  }

  private void count(ProbeResult outcome, long due) {
    if (stopped) {
      return;
    }
    ProbeStreak before = streak;
    ProbeStreak after = before.after(outcome, task.check());
    streak = after;
    // Skip the intervals missed during a pause, but not one that a timeout has only just overrun.
    long turns = Math.max(1, Math.round((double) (System.nanoTime() - due) / interval));
    probeAt(due + turns * interval);
    listener.probed(outcome, before.verdict(), after.verdict());
  }
}
