package dev.slipway.servers.process;

import dev.slipway.servers.Digest;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.ServerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The content of a {@code NAME.pid} file. Its first line is the pid, as other tools expect. */
record ProcessRecord(ProcessId id, StopPolicy stop, String fingerprint) {
  private static final int LINES = 7;

  /** Empty for a file that is missing, damaged, or a copy of another folder's record. */
  static Optional<ProcessRecord> read(Path file) {
    List<String> lines = PrivateFiles.read(file).orElse("").lines().toList();
    if (lines.size() < LINES || Collections.disjoint(lines.subList(5, LINES), place(file))) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          new ProcessRecord(
              new ProcessId(Long.parseLong(lines.get(0)), lines.get(1)),
              new StopPolicy(StopPolicy.Signal.valueOf(lines.get(2)), Duration.parse(lines.get(3))),
              lines.get(4)));
    } catch (IllegalArgumentException | DateTimeException damaged) {
      return Optional.empty();
    }
  }

  void write(Path file) {
    PrivateFiles.write(
        file,
        String.join(
            "\n",
            String.valueOf(id.pid()),
            id.started(),
            stop.signal().name(),
            stop.grace().toString(),
            fingerprint,
            String.join("\n", place(file)),
            ""));
  }

  /** The folder's path and inode: a moved folder keeps one of them, a copy keeps neither. */
  private static List<String> place(Path file) {
    Path folder = file.resolveSibling(".");
    try {
      return List.of(
          Digest.of(List.of(folder.toRealPath().toString())),
          Files.getAttribute(folder, "unix:dev") + ":" + Files.getAttribute(folder, "unix:ino"));
    } catch (IOException e) {
      throw new ServerException("Cannot read the folder of " + file, e);
    }
  }
}
