package dev.slipway.cli.progress;

import dev.slipway.cli.terminal.UserShell;
import java.time.Duration;
import java.util.List;

/** Shows a wait as it goes. */
public interface ProgressView extends AutoCloseable {
  /** For a wait whose outcome is all that there is to say. */
  ProgressView SILENT = new ProgressView() {};

  /** Live on a terminal that can move its cursor, plain lines anywhere else. */
  static ProgressView of(UserShell shell) {
    if (shell.variable("TERM").filter("dumb"::equals).isPresent()) {
      return new LineProgressView(shell);
    }
    return shell
        .screen()
        .get()
        .<ProgressView>map(screen -> TerminalProgressView.open(shell, screen))
        .orElseGet(() -> new LineProgressView(shell));
  }

  /** Called for each watch event of a resource, even if its row is the same. */
  default void updated(ProgressRow row) {}

  /** Called with all rows after each batch of events, and several times a second between them. */
  default void show(List<ProgressRow> rows, Duration elapsed, boolean connected) {}

  @Override
  default void close() {}
}
