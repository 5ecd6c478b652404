package dev.slipway.bench.reconciler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs programs to their end. */
final class Commands {
  private Commands() {}

  /** What it printed. A failure throws, with the end of its errors. */
  static String run(String... command) throws IOException, InterruptedException {
    Path errors = Files.createTempFile("slipway-bench-", ".err");
    Process process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
    try {
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.waitFor() != 0) {
        String said = Files.readString(errors);
        throw new IOException(
            String.join(" ", command)
                + " failed: "
                + said.substring(Math.max(0, said.length() - 2000)));
      }
      return output;
    } finally {
      process.destroy();
      Files.delete(errors);
    }
  }
}
