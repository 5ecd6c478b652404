package dev.slipway.compatibility.product;

import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs programs in a folder, without the user's Slipway, Kafka and git variables. */
public record CommandRunner(Path folder, Map<String, String> variables) {
  /** The standard output of a command that has to succeed. */
  public String run(String... command) {
    try {
      Path scratch = Files.createTempDirectory("slipway-output");
      try {
        return run(List.of(command), scratch.resolve("out"), scratch.resolve("err"));
      } finally {
        PrivateFiles.delete(scratch);
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException("Cannot run " + List.of(command), e);
    }
  }

  private String run(List<String> command, Path out, Path err)
      throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(SLIPWAY|KAFKA|GIT)_.*"));
    builder.environment().putAll(variables);
    Process process = builder.start();
    process.getOutputStream().close();
    if (!process.waitFor(10, TimeUnit.MINUTES)) {
      process.destroyForcibly().waitFor();
    }
    if (process.exitValue() != 0) {
      throw new IllegalStateException(
          "%s exited with %d%n%s%s"
              .formatted(
                  command, process.exitValue(), Files.readString(out), Files.readString(err)));
    }
    return Files.readString(out);
  }
}
