package dev.slipway.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The size of a terminal. */
public record TerminalSize(int columns, int rows) {
  private static final Pattern ROWS_AND_COLUMNS = Pattern.compile("(\\d{1,5}) (\\d{1,5})\\s*");
  private static final TerminalSize USUAL = new TerminalSize(80, 24);

  /**
   * Asks stty about standard output itself. {@code System.console()} cannot tell: it also looks at
   * standard input, and on JDK 22 to 24 it is present in a pipe.
   */
  static Optional<TerminalSize> ofStandardOutput() {
    ProcessBuilder stty =
        new ProcessBuilder("/bin/sh", "-c", "exec stty size <&1 >&2")
            .redirectOutput(ProcessBuilder.Redirect.INHERIT);
    try (InputStream answer = stty.start().getErrorStream()) {
      return parse(new String(answer.readAllBytes(), UTF_8));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  static Optional<TerminalSize> parse(String sttyAnswer) {
    Matcher size = ROWS_AND_COLUMNS.matcher(sttyAnswer);
    if (!size.matches()) {
      return Optional.empty();
    }
    TerminalSize screen =
        new TerminalSize(Integer.parseInt(size.group(2)), Integer.parseInt(size.group(1)));
    // Serial lines and fresh container terminals report 0 by 0.
    return Optional.of(screen.columns() == 0 || screen.rows() == 0 ? USUAL : screen);
  }
}
