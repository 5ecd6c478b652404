package dev.slipway.reconciler.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.common.ChildEnvironment;
import dev.slipway.model.Durations;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.manifest.SourceLimits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A program that runs to its end, within a limit of time and of output.
 *
 * @param name as people know it; its setting is SLIPWAY_ and this name
 * @param path a path, or a name on PATH
 */
public record Program(String name, String path, SourceLimits limits) {
  private static final Duration TIME_LIMIT = Duration.ofMinutes(2);
  private static final int ERROR_BYTES_READ = 64 * 1024;
  private static final int PART_BYTES = 64 * 1024;
  private static final int LONGEST_COMPLAINT = 900;

  /** How a run ended. It is not a record, so that it never prints what the program wrote. */
  public static final class Exit {
    private final int code;
    private final byte[] output;
    private final String complaint;

    private Exit(int code, byte[] output, String complaint) {
      this.code = code;
      this.output = output;
      this.complaint = complaint;
    }

    public int code() {
      return code;
    }

    /** Where {@code helm repo update} gives the cause of a failure. */
    public Optional<String> lastIndentedLine() {
      return new String(output, UTF_8)
          .lines()
          .filter(line -> line.startsWith("\t"))
          .map(String::strip)
          .reduce((earlier, later) -> later);
    }

    /** The output, or the fault that is made from the program's own words. */
    public byte[] orThrow(Function<String, SourceFault> fault) {
      if (code != 0) {
        throw fault.apply(complaint);
      }
      return output;
    }
  }

  public Exit run(Scratch home, List<String> arguments) {
    return run(home, arguments, Map.of());
  }

  public Exit run(Scratch home, List<String> arguments, Map<String, String> environment) {
    Path errors = home.resolve("errors");
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(Stream.of(path), arguments.stream()).toList())
            .redirectError(errors.toFile());
    ChildEnvironment.confine(builder, home.folder());
    builder.environment().putAll(environment);
    Process process = start(builder);
    CompletableFuture<Process> timer =
        process.onExit().orTimeout(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS);
    var unused = timer.whenComplete((ended, late) -> process.toHandle().destroyForcibly());
    try (InputStream out = process.getInputStream()) {
      process.getOutputStream().close();
      byte[] output = readWithinLimit(out);
      int code = process.waitFor();
      if (timer.isCompletedExceptionally()) {
        throw SourceFault.unavailable(
            name + " did not finish within " + Durations.format(TIME_LIMIT),
            "If this lasts, check spec.source.");
      }
      return new Exit(code, output, code == 0 ? "" : complaint(errors, home));
    } catch (IOException e) {
      throw Scratch.unwritable(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw SourceFault.unavailable(name + " was stopped", "Nothing; it is run again.");
    } finally {
      process.destroyForcibly();
    }
  }

  // Joined only once it is known to fit: output that never ends would take twice the limit.
  private byte[] readWithinLimit(InputStream out) throws IOException {
    List<byte[]> parts = new ArrayList<>();
    long size = 0;
    for (byte[] part = out.readNBytes(PART_BYTES);
        part.length > 0;
        part = out.readNBytes(PART_BYTES)) {
      size += part.length;
      limits.require(0, size);
      parts.add(part);
    }
    ByteBuffer whole = ByteBuffer.allocate((int) size);
    parts.forEach(whole::put);
    return whole.array();
  }

  private Process start(ProcessBuilder builder) {
    try {
      return builder.start();
    } catch (IOException e) {
      throw SourceFault.unavailable(
          name + " could not be started as " + path,
          "Install it, or set SLIPWAY_" + name.toUpperCase(Locale.ROOT) + " to its path.");
    }
  }

  // The folder's name differs from run to run, and a status must not.
  private static String complaint(Path errors, Scratch home) throws IOException {
    try (InputStream in = Files.newInputStream(errors)) {
      String text = new String(in.readNBytes(ERROR_BYTES_READ), UTF_8);
      String words =
          text.replaceFirst("(?sm)\\A.*?^Error: ", "")
              .replace(home.folder() + "/", "")
              .replace("Use --debug flag to render out invalid YAML", "")
              .replaceAll("\\s+", " ")
              .strip();
      int half = LONGEST_COMPLAINT / 2;
      return words.length() <= LONGEST_COMPLAINT
          ? words
          : words.substring(0, half) + " ... " + words.substring(words.length() - half);
    }
  }
}
