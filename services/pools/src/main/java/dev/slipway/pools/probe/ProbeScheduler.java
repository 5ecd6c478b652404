package dev.slipway.pools.probe;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * An event loop that starts a few probes, reads the answers that have come, and only then starts
 * more. With more probes due than it has time for, they start late. Started all at once, they would
 * wait for each other's handshakes, and time out although the members are well.
 */
final class ProbeScheduler {
  private static final int BATCH = 16;

  private final EventLoop loop;
  private final Queue<Runnable> due = new ArrayDeque<>();

  ProbeScheduler(EventLoop loop) {
    this.loop = loop;
  }

  EventLoop loop() {
    return loop;
  }

  /** Runs the start on the loop, no sooner than at this {@link System#nanoTime}. */
  void startAt(long time, Runnable start) {
    var unused = loop.schedule(() -> enqueue(start), time - System.nanoTime(), NANOSECONDS);
  }

  private void enqueue(Runnable start) {
    if (due.isEmpty()) {
      afterReading();
    }
    due.add(start);
  }

  private void startSome() {
    if (due.size() > BATCH) {
      afterReading();
    }
    for (int left = Math.min(BATCH, due.size()); left > 0; left--) {
      due.remove().run();
    }
  }

  /** A timer, unlike a plain task, waits for the loop's next pass over its sockets. */
  private void afterReading() {
    var unused = loop.schedule(this::startSome, 0, NANOSECONDS);
  }
}
