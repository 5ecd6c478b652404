package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.testkit.KafkaTestClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A run of a real program, as a user would type it. */
record ExternalProgram(Process process, CompletableFuture<String> printed) {
  static ExternalProgram start(
      Map<String, String> environment, String input, List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    try {
      Process process = builder.start();
      try (var in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      return new ExternalProgram(
          process,
          CompletableFuture.supplyAsync(
              () -> process.inputReader(UTF_8).lines().collect(joining("\n")),
              work -> new Thread(work).start()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for it to end with this exit code, and returns what it printed. */
  String output(int exitCode) {
    try {
      await().atMost(KafkaTestClient.PATIENCE.multipliedBy(2)).until(() -> !process.isAlive());
    } finally {
      stop();
    }
    String output =
        printed.orTimeout(KafkaTestClient.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    assertThat(process.exitValue()).as(output).isEqualTo(exitCode);
    return output;
  }

  void stop() {
    if (process.isAlive()) {
      process.descendants().forEach(ProcessHandle::destroy);
      process.destroy();
    }
  }
}
