package dev.slipway.servers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A log that a process appends to by itself, so that it outlives whoever started it. */
public record LogFile(Path path) {
  static final int LIMIT_BYTES = 10 << 20;
  private static final int TAIL_BYTES = 64 << 10;
  private static final Pattern STACK_FRAME = Pattern.compile("\\t+(at |\\.\\.\\. \\d+ more).*");

  /** The last lines, or an empty text if there is no log. */
  public String tail(int lines) {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      List<String> all = new String(end(file, TAIL_BYTES), UTF_8).lines().toList();
      return String.join("\n", all.subList(Math.max(0, all.size() - lines), all.size()));
    } catch (IOException noLog) {
      return "";
    }
  }

  /** The end of the log with its path, to follow the sentence that says what failed. */
  public String excerpt() {
    // Stack frames would push the line that names the cause out of sight.
    List<String> lines =
        tail(Integer.MAX_VALUE).lines().filter(STACK_FRAME.asMatchPredicate().negate()).toList();
    String tail = String.join("\n", lines.subList(Math.max(0, lines.size() - 20), lines.size()));
    return tail.isBlank() ? "" : "\nThe end of " + path + ":\n" + tail.indent(4).stripTrailing();
  }

  /** Past the limit, moves the newest content to {@code NAME.log.1} and empties the log. */
  public void rotateIfLarge() {
    if (path.toFile().length() <= LIMIT_BYTES) {
      return;
    }
    // Copied and cut in place, because the writer keeps the file open.
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      try {
        Files.write(Path.of(path + ".1"), end(file, LIMIT_BYTES));
      } finally {
        file.setLength(0);
      }
    } catch (IOException diskFull) {
      // Losing old lines is better than stopping the server that writes them.
    }
  }

  private static byte[] end(RandomAccessFile file, int atMost) throws IOException {
    long length = file.length();
    byte[] bytes = new byte[(int) Math.min(length, atMost)];
    file.seek(length - bytes.length);
    file.readFully(bytes);
    return bytes;
  }
}
