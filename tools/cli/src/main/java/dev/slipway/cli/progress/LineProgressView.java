package dev.slipway.cli.progress;

import dev.slipway.cli.printer.DisplayText;
import dev.slipway.cli.terminal.UserShell;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.text.WordUtils;

/**
 * Prints a short line when a resource changes state, for a pipe or a log. A resource's message
 * often goes on to quote those of its children, and changes with each of them, so only its start
 * counts.
 */
final class LineProgressView implements ProgressView {
  private static final int LONGEST_MESSAGE = 80;
  private static final Pattern SENTENCE_END = Pattern.compile("\\.\\s|\\n");
  private static final Pattern CLAUSE_END = Pattern.compile("[:;]\\s");

  private record Printed(String phase, String reason, String firstClause) {}

  private final UserShell shell;
  private final Map<String, Printed> lastPrinted = new HashMap<>();
  private boolean wasConnected = true;

  LineProgressView(UserShell shell) {
    this.shell = shell;
  }

  @Override
  public void updated(ProgressRow row) {
    String sentence = SENTENCE_END.split(row.state().text(), 2)[0];
    String reason =
        row.state() instanceof WaitState.Waiting waiting ? waiting.cause().reason() : "";
    Printed now = new Printed(row.phase(), reason, CLAUSE_END.split(sentence, 2)[0]);
    if (!now.equals(lastPrinted.put(row.name(), now))) {
      String message = sentence.isEmpty() ? "" : ": " + shortened(sentence);
      String time = DisplayText.span(row.changedAfter());
      shell.out().line("[%6s] %s: %s%s".formatted(time, row.name(), row.phase(), message));
    }
  }

  private static String shortened(String text) {
    return text.length() <= LONGEST_MESSAGE
        ? text
        : WordUtils.abbreviate(text, LONGEST_MESSAGE - 15, LONGEST_MESSAGE - 3, "...");
  }

  @Override
  public void show(List<ProgressRow> rows, Duration elapsed, boolean connected) {
    if (connected != wasConnected) {
      wasConnected = connected;
      shell.err().line(connected ? "Reconnected." : "Lost the gateway; reconnecting.");
    }
  }
}
