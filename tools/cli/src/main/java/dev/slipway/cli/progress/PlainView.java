package dev.slipway.cli.progress;

import dev.slipway.cli.show.Words;
import dev.slipway.cli.terminal.Shell;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One line for each change, for a pipe or a log. */
final class PlainView implements View {
  private final Shell shell;
  private final Map<String, String> lastSaid = new HashMap<>();
  private boolean wasConnected = true;

  PlainView(Shell shell) {
    this.shell = shell;
  }

  @Override
  public void heard(Row row) {
    String text = row.standing().text();
    String said = row.phase() + (text.isEmpty() ? "" : ": " + text);
    if (!said.equals(lastSaid.put(row.name(), said))) {
      shell.out().line("[%6s] %s: %s".formatted(Words.span(row.changedAfter()), row.name(), said));
    }
  }

  @Override
  public void show(List<Row> rows, Duration elapsed, boolean connected) {
    if (connected != wasConnected) {
      wasConnected = connected;
      shell.err().line(connected ? "Reconnected." : "Lost the gateway; reconnecting.");
    }
  }
}
