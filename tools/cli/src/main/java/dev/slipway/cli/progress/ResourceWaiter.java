package dev.slipway.cli.progress;

import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.gateway.ReconnectingWatches;
import dev.slipway.cli.gateway.WatchUpdate;
import java.time.Duration;
import java.util.List;

/** Watches resources until all meet their conditions, one never can, or time is up. */
public record ResourceWaiter(GatewayClient gateway, String defaultNamespace, Duration timeout) {
  static final Duration TICK = Duration.ofMillis(125);

  /** Closes the view when it is over. */
  public WaitResult await(List<WaitTarget> resources, ProgressView view)
      throws InterruptedException {
    WaitTracker tracker = new WaitTracker(resources, defaultNamespace);
    long start = System.nanoTime();
    try (view;
        ReconnectingWatches watches = new ReconnectingWatches(gateway, tracker.routes())) {
      Duration elapsed = Duration.ZERO;
      while (!tracker.settled() && elapsed.compareTo(timeout) < 0) {
        List<WatchUpdate> updates = watches.next(TICK);
        elapsed = Duration.ofNanos(System.nanoTime() - start);
        for (WatchUpdate update : updates) {
          tracker.take(update, elapsed).forEach(view::updated);
        }
        view.show(tracker.rows(), elapsed, tracker.outage().isEmpty());
      }
    }
    return new WaitResult(tracker.rows(), timeout, tracker.outage().orElse(null));
  }
}
