package dev.slipway.servers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Runs a quick command for its output, such as {@code helm version}. */
public final class ShortCommand {
  private static final int LIMIT_SECONDS = 30;

  private ShortCommand() {}

  /** What the command prints, with a bare environment; empty if it fails or hangs. */
  public static Optional<String> output(List<String> command) {
    return output(command, Path.of("/"));
  }

  /** The same, for a command that has to run in a folder. */
  public static Optional<String> output(List<String> command, Path folder) {
    try {
      Path output = Files.createTempFile("slipway-", ".out");
      try {
        return succeeds(command, folder, output)
            ? Optional.of(new String(Files.readAllBytes(output), UTF_8))
            : Optional.empty();
      } finally {
        Files.delete(output);
      }
    } catch (IOException cannotRun) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  private static boolean succeeds(List<String> command, Path folder, Path output)
      throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    Launch.of(command, Path.of("/")).setEnvironmentOf(builder);
    Process process = builder.start();
    try {
      return process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS) && process.exitValue() == 0;
    } finally {
      if (process.isAlive()) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
      }
    }
  }
}
