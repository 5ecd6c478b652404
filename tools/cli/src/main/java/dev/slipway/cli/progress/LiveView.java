package dev.slipway.cli.progress;

import dev.slipway.cli.terminal.Output;
import dev.slipway.cli.terminal.Screen;
import dev.slipway.cli.terminal.Shell;
import java.time.Duration;
import java.util.List;

/** One line for each resource, redrawn in place. */
final class LiveView implements View {
  private static final String HIDE_CURSOR = "\033[?25l";
  private static final String SHOW_CURSOR = "\033[?25h";
  private static final String NO_WRAP = "\033[?7l";
  private static final String WRAP = "\033[?7h";
  private static final String ERASE_LINE = "\033[2K";
  private static final String ERASE_BELOW = "\033[J";

  private final Shell shell;
  private final Frame frame;
  private final Thread onInterrupt = new Thread(this::restore, "restore the cursor");
  private Screen screen;
  private long measuredInSecond;
  private List<String> drawn = List.of();
  private boolean closed;

  private LiveView(Shell shell, Screen screen) {
    this.shell = shell;
    this.frame = Frame.of(shell);
    this.screen = screen;
  }

  static LiveView open(Shell shell, Screen screen) {
    LiveView view = new LiveView(shell, screen);
    Runtime.getRuntime().addShutdownHook(view.onInterrupt);
    return view;
  }

  @Override
  public synchronized void show(List<Row> rows, Duration elapsed, boolean connected) {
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
    StringBuilder picture = new StringBuilder(HIDE_CURSOR + NO_WRAP + "\r");
    if (!drawn.isEmpty()) {
      picture.append("\033[").append(drawn.size()).append('A');
    }
    lines.forEach(line -> picture.append(ERASE_LINE).append(line).append('\n'));
    shell.out().control(picture.append(ERASE_BELOW).append(WRAP).toString());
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
        // The terminal has hung up, and its cursor with it.
      }
    }
  }
}
