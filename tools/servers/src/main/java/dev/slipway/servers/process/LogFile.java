package dev.slipway.servers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A log that a process appends to by itself, so that it outlives whoever started it. */
public record LogFile(Path path) {
  static final int LIMIT_BYTES = 10 << 20;
  private static final int TAIL_BYTES = 16 << 10;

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
    String tail = tail(20);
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
