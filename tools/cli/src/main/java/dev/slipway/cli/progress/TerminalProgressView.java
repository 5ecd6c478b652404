package dev.slipway.cli.progress;

import dev.slipway.cli.terminal.Output;
import dev.slipway.cli.terminal.TerminalSize;
import dev.slipway.cli.terminal.UserShell;
import java.time.Duration;
import java.util.List;

/** One line for each resource, redrawn in place. */
final class TerminalProgressView implements ProgressView {
  private static final String HIDE_CURSOR = "\033[?25l";
  private static final String SHOW_CURSOR = "\033[?25h";
  private static final String NO_WRAP = "\033[?7l";
  private static final String WRAP = "\033[?7h";
  private static final String ERASE_LINE = "\033[2K";
  private static final String ERASE_BELOW = "\033[J";

  private final UserShell shell;
  private final FrameRenderer frame;
  private final Thread onInterrupt = new Thread(this::restore, "restore the cursor");
  private TerminalSize screen;
  private long measuredInSecond;
  private List<String> drawn = List.of();
  private boolean closed;

  private TerminalProgressView(UserShell shell, TerminalSize screen) {
    this.shell = shell;
    this.frame = FrameRenderer.of(shell);
    this.screen = screen;
  }

  static TerminalProgressView open(UserShell shell, TerminalSize screen) {
    TerminalProgressView view = new TerminalProgressView(shell, screen);
    Runtime.getRuntime().addShutdownHook(view.onInterrupt);
    return view;
  }

  @Override
  public synchronized void show(List<ProgressRow> rows, Duration elapsed, boolean connected) {
    if (closed) {
      return;
    }
    // Java is not told when a window is resized.
    if (elapsed.toSeconds() != measuredInSecond) {
      measuredInSecond = elapsed.toSeconds();
      screen = shell.screen().get().orElse(screen);
    }
    List<String> lines = frame.lines(rows, elapsed, connected, screen);
    if (lines.equals(drawn)) {
      return;
    }
    // Wrapping is off while drawing, so that double-width characters cannot add a line.
    StringBuilder text = new StringBuilder(HIDE_CURSOR + NO_WRAP + "\r");
    if (!drawn.isEmpty()) {
      text.append("\033[").append(drawn.size()).append('A');
    }
    lines.forEach(line -> text.append(ERASE_LINE).append(line).append('\n'));
    shell.out().control(text.append(ERASE_BELOW).append(WRAP).toString());
    drawn = lines;
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(onInterrupt);
    } catch (IllegalStateException e) {
      // Ctrl-C came first, and the hook is running.
    }
    restore();
  }

  private synchronized void restore() {
    if (!closed) {
      closed = true;
      try {
        shell.out().control(SHOW_CURSOR);
      } catch (Output.Closed e) {
        // The terminal is gone, so there is no cursor to restore.
      }
    }
  }
}
