package dev.slipway.chaos.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A program with its leading arguments and environment variables. */
public record ProgramRunner(List<String> program, Map<String, String> variables) {

  public static ProgramRunner of(String... program) {
    return new ProgramRunner(List.of(program), Map.of());
  }

  /** Returns all that it printed, and throws with that unless it exits with 0. */
  public String run(String... arguments) {
    List<String> line = Stream.concat(program.stream(), Stream.of(arguments)).toList();
    ProcessBuilder builder = new ProcessBuilder(line).redirectErrorStream(true);
    builder.environment().keySet().removeAll(List.of("SLIPWAY_URL", "SLIPWAY_TOKEN"));
    builder.environment().putAll(variables);
    try {
      Process process = builder.start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(String.join(" ", line) + " failed: " + output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
