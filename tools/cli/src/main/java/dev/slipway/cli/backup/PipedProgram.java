package dev.slipway.cli.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.servers.Waiting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A client program. It is fed and read through pipes, so that no Secret is written to disk. */
record PipedProgram(Path path, List<String> options, Map<String, String> environment) {

  String run(String... arguments) {
    return feed(new byte[0], arguments);
  }

  /** Returns its standard output, or fails with its standard error. */
  String feed(byte[] input, String... arguments) {
    var out = new ByteArrayOutputStream();
    try {
      pipe(in -> in.write(input), out, arguments);
    } catch (IOException e) {
      throw new CommandFailure("Cannot run " + path + ": " + e.getMessage());
    }
    return out.toString(UTF_8);
  }

  /** Returns once the program has ended, also when the input fails. */
  void pipe(ByteSource input, OutputStream output, String... arguments) throws IOException {
    Process process = start(arguments);
    var stderr = new ByteArrayOutputStream();
    CompletableFuture<Optional<IOException>> out = drain(process.getInputStream(), output);
    CompletableFuture<Optional<IOException>> err = drain(process.getErrorStream(), stderr);
    Optional<IOException> inputFailure = Optional.empty();
    try (OutputStream in = process.getOutputStream()) {
      input.writeTo(in);
    } catch (IOException e) {
      // Most likely it has ended early, and its own message tells why.
      inputFailure = Optional.of(e);
    } finally {
      Waiting.resultOf(CompletableFuture.allOf(process.onExit(), out, err));
    }
    if (out.join().isPresent()) {
      throw out.join().orElseThrow();
    }
    if (process.exitValue() != 0) {
      throw new CommandFailure(
          path.getFileName()
              + " failed: "
              + String.join(" ", stderr.toString(UTF_8).strip().split("\\s+", -1)));
    }
    if (inputFailure.isPresent()) {
      throw inputFailure.get();
    }
  }

  private Process start(String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.of(List.of(path.toString()), options, List.of(arguments))
                .flatMap(List::stream)
                .toList());
    builder.environment().clear();
    builder.environment().putAll(environment);
    try {
      return builder.start();
    } catch (IOException e) {
      throw new CommandFailure("Cannot run " + path + ": " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }

  private static CompletableFuture<Optional<IOException>> drain(InputStream from, OutputStream to) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (from) {
            from.transferTo(to);
            return Optional.empty();
          } catch (IOException e) {
            return Optional.of(e);
          }
        },
        work -> new Thread(work).start());
  }
}
