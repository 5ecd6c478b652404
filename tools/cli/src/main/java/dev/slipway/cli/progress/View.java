package dev.slipway.cli.progress;

import dev.slipway.cli.terminal.Shell;
import java.time.Duration;
import java.util.List;

/** Shows a wait as it goes. A view overrides what it has a use for. */
public interface View extends AutoCloseable {
  /** For a wait whose outcome is all that there is to say. */
  View SILENT = new View() {};

  /** Live on a terminal that can move its cursor, plain lines anywhere else. */
  static View of(Shell shell) {
    if (shell.variable("TERM").filter("dumb"::equals).isPresent()) {
      return new PlainView(shell);
    }
    return shell
        .screen()
        .get()
        .<View>map(screen -> LiveView.open(shell, screen))
        .orElseGet(() -> new PlainView(shell));
  }

  /** There is news of one resource. */
  default void heard(Row row) {}

  /** How everything stands. It is called after news, and several times a second without any. */
  default void show(List<Row> rows, Duration elapsed, boolean connected) {}

  @Override
  default void close() {}
}
