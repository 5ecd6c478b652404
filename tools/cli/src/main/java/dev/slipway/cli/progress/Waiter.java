package dev.slipway.cli.progress;

import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.gateway.Signal;
import dev.slipway.cli.gateway.Watches;
import java.time.Duration;
import java.util.List;

/** Watches resources until all have reached their goals, one no longer can, or time is up. */
public record Waiter(Gateway gateway, String usualNamespace, Duration timeout) {
  static final Duration TICK = Duration.ofMillis(125);

  /** Closes the view when it is over. */
  public Ending await(List<Awaited> resources, View view) throws InterruptedException {
    Board board = new Board(resources, usualNamespace);
    long start = System.nanoTime();
    try (view;
        Watches watches = new Watches(gateway, board.routes())) {
      Duration elapsed = Duration.ZERO;
      while (!board.settled() && elapsed.compareTo(timeout) < 0) {
        List<Signal> signals = watches.next(TICK);
        elapsed = Duration.ofNanos(System.nanoTime() - start);
        for (Signal signal : signals) {
          board.take(signal, elapsed).forEach(view::heard);
        }
        view.show(board.rows(), elapsed, board.outage().isEmpty());
      }
    }
    return new Ending(board.rows(), timeout, board.outage().orElse(null));
  }
}
