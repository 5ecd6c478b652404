package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** A command that has run. */
record Finished(List<String> command, int exitCode, String out, String err) {

  static Finished run(List<String> command, Map<String, String> environment) {
    try {
      Path out = Files.createTempFile("slipway-test", ".out");
      Path err = Files.createTempFile("slipway-test", ".err");
      ProcessBuilder builder =
          new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
      builder.environment().keySet().removeAll(Set.of("SLIPWAY_URL", "SLIPWAY_TOKEN"));
      builder.environment().putAll(environment);
      Process process = builder.start();
      process.getOutputStream().close();
      if (!process.waitFor(10, TimeUnit.MINUTES)) {
        process.destroyForcibly().waitFor();
      }
      Finished finished =
          new Finished(command, process.exitValue(), Files.readString(out), Files.readString(err));
      Files.delete(out);
      Files.delete(err);
      return finished;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Its standard output, once it is known to have succeeded. */
  String ok() {
    assertThat(exitCode).as("the exit code of %s%n%s%s", command, out, err).isZero();
    return out;
  }

  JsonNode json() {
    return Json.read(ok(), JsonNode.class);
  }
}
