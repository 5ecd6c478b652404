package dev.slipway.compatibility.folder;

import dev.slipway.compatibility.product.CommandRunner;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** Shrinks PostgreSQL's write-ahead log. After a clean stop, only its last checkpoint is needed. */
final class PostgresWalTrimmer {
  private PostgresWalTrimmer() {}

  /** Deletes the other segments, and zeroes the pages between the header and the checkpoint. */
  static void keepOnlyLastCheckpoint(Path data) throws IOException {
    int major = Integer.parseInt(Files.readString(data.resolve("PG_VERSION")).strip());
    Path program = Toolchain.standard().findPostgres(major).resolveSibling("pg_controldata");
    String control = new CommandRunner(data, Map.of("LC_ALL", "C")).run(program.toString(), ".");
    if (!value(control, "Database cluster state").equals("shut down")) {
      throw new IllegalStateException("PostgreSQL was not stopped cleanly, and needs its log");
    }
    Path segment =
        data.resolve("pg_wal").resolve(value(control, "Latest checkpoint's REDO WAL file"));
    byte[] log = Files.readAllBytes(segment);
    String location = value(control, "Latest checkpoint location").replaceFirst(".*/", "");
    int offset = (int) (Long.parseLong(location, 16) % log.length);
    int page = Integer.parseInt(value(control, "WAL block size"));
    Arrays.fill(log, page, Math.max(page, offset - offset % page), (byte) 0);
    Files.write(segment, log);

    // A checkpoint that starts in a segment's last page may end in the next one.
    boolean mayRunOver = offset >= log.length - page;
    PrivateFiles.list(data.resolve("pg_wal")).stream()
        .filter(Files::isRegularFile)
        .filter(file -> mayRunOver ? file.compareTo(segment) < 0 : !file.equals(segment))
        .forEach(PrivateFiles::delete);
  }

  private static String value(String control, String label) {
    return control
        .lines()
        .filter(line -> line.startsWith(label + ":"))
        .map(line -> line.substring(label.length() + 1).strip())
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("pg_controldata does not tell " + label));
  }
}
