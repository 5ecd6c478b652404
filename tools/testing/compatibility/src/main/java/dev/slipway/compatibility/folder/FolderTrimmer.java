package dev.slipway.compatibility.folder;

import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Deletes logs, caches and generated files from a stopped folder, before it is archived. */
public final class FolderTrimmer {
  private static final Pattern LEFT_OUT =
      Pattern.compile(
          String.join(
              "|",
              // Logs and process records name this machine's paths.
              "(simulator/clusters/[^/]+/)?(logs|run)",
              "postgres/data/postmaster\\.opts",
              // Metrics and caches.
              "prometheus|services|kubectl",
              // Written from the settings at each start.
              "logins",
              // etcd's next log file, made ahead of time.
              ".*/member/wal/\\d+\\.tmp"));

  private FolderTrimmer() {}

  public static void trim(Path folder) throws IOException {
    List<Path> leftOut;
    try (Stream<Path> all = Files.walk(folder)) {
      leftOut =
          all.filter(path -> LEFT_OUT.matcher(folder.relativize(path).toString()).matches())
              .toList();
    }
    leftOut.forEach(PrivateFiles::delete);
    PostgresWalTrimmer.keepOnlyLastCheckpoint(folder.resolve("postgres/data"));
  }
}
