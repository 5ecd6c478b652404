package dev.slipway.cli.progress;

import dev.slipway.cli.printer.DisplayText;
import dev.slipway.cli.terminal.TerminalSize;
import dev.slipway.cli.terminal.TextTable;
import dev.slipway.cli.terminal.UserShell;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Lays out one frame of a wait so that it fits a screen. */
record FrameRenderer(boolean colour, boolean unicode) {
  private static final String SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
  private static final String ASCII_SPINNER = "|/-\\";
  private static final int MARK_WIDTH = 2;
  private static final int RED = 31;
  private static final int GREEN = 32;
  private static final int YELLOW = 33;

  static FrameRenderer of(UserShell shell) {
    String locale =
        shell
            .variable("LC_ALL")
            .or(() -> shell.variable("LC_CTYPE"))
            .or(() -> shell.variable("LANG"))
            .orElse("");
    return new FrameRenderer(
        shell.variable("NO_COLOR").isEmpty(),
        locale.toLowerCase(Locale.ROOT).replace("-", "").contains("utf8"));
  }

  /** Leaves the last row and column free: to touch either would scroll or wrap. */
  List<String> lines(
      List<ProgressRow> rows, Duration elapsed, boolean connected, TerminalSize screen) {
    int width = screen.columns() - 1;
    List<ProgressRow> shown = fitting(rows, Math.max(0, screen.rows() - 2));
    List<String> texts = TextTable.of(shown.stream().map(row -> cells(row, elapsed)).toList());
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < shown.size(); i++) {
      lines.add(mark(shown.get(i), elapsed) + " " + cut(texts.get(i), width - MARK_WIDTH));
    }
    String summary =
        "%d of %d done, %s%s%s"
            .formatted(
                rows.stream().filter(ProgressRow::reached).count(),
                rows.size(),
                DisplayText.span(elapsed),
                connected ? "" : "; lost the gateway, reconnecting",
                shown.size() < rows.size()
                    ? "; " + (rows.size() - shown.size()) + " not shown"
                    : "");
    lines.add(cut(summary, width));
    return lines;
  }

  /** If the rows do not all fit, those that are done are left out first. */
  private static List<ProgressRow> fitting(List<ProgressRow> rows, int room) {
    return rows.size() <= room
        ? rows
        : rows.stream()
            .sorted(
                Comparator.comparing((ProgressRow row) -> !row.failed())
                    .thenComparing(ProgressRow::reached))
            .limit(room)
            .toList();
  }

  // The time comes before the text, which is the part that a narrow screen cuts.
  private static List<String> cells(ProgressRow row, Duration elapsed) {
    Duration time = row.state() instanceof WaitState.Waiting ? elapsed : row.changedAfter();
    return List.of(
        row.name(), row.phase(), "%5s".formatted(DisplayText.span(time)), row.state().text());
  }

  private String mark(ProgressRow row, Duration elapsed) {
    if (row.reached()) {
      return painted(unicode ? "✓" : "+", GREEN);
    }
    if (row.failed()) {
      return painted(unicode ? "✗" : "x", RED);
    }
    String spinner = unicode ? SPINNER : ASCII_SPINNER;
    int turn = (int) (elapsed.dividedBy(ResourceWaiter.TICK) % spinner.length());
    return painted(spinner.substring(turn, turn + 1), YELLOW);
  }

  private String painted(String text, int code) {
    return colour ? "\033[" + code + "m" + text + "\033[0m" : text;
  }

  private String cut(String text, int width) {
    if (text.codePointCount(0, text.length()) <= width) {
      return text;
    }
    String ellipsis = unicode ? "…" : "...";
    int kept = width - ellipsis.length();
    return kept < 0 ? "" : text.substring(0, text.offsetByCodePoints(0, kept)) + ellipsis;
  }
}
