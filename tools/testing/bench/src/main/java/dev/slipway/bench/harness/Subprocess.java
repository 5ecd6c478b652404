package dev.slipway.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** Runs a program and waits for it. The user's own gateway address and token are not passed on. */
public final class Subprocess {
  private Subprocess() {}

  /** Returns its output. A failure throws, with the end of its stderr. */
  public static String run(String... command) throws IOException, InterruptedException {
    return run(Map.of(), command);
  }

  /** The same, with more environment variables. */
  public static String run(Map<String, String> variables, String... command)
      throws IOException, InterruptedException {
    Path errors = Files.createTempFile("slipway-bench-", ".err");
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
    builder.environment().keySet().removeAll(Set.of("SLIPWAY_URL", "SLIPWAY_TOKEN"));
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

  public static String jcmd(ProcessHandle jvm, String command)
      throws IOException, InterruptedException {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    return run(jcmd.toString(), Long.toString(jvm.pid()), command);
  }
}
