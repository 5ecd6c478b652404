package dev.slipway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Runs programs to their end. */
public final class Commands {
  private Commands() {}

  /** What it printed. A failure throws, with the end of its errors. */
  public static String run(String... command) throws IOException, InterruptedException {
    return run(Map.of(), command);
  }

  /** The same, with more environment variables. */
  public static String run(Map<String, String> variables, String... command)
      throws IOException, InterruptedException {
    Path errors = Files.createTempFile("slipway-bench-", ".err");
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
    builder.environment().putAll(variables);
    Process process = builder.start();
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
