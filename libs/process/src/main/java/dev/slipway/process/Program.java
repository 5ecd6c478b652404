package dev.slipway.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.Durations;
import dev.slipway.model.InputLimits;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A program that Slipway runs. It gets a private folder for its home, so it has no plugin, cache or
 * login of anyone's, and it does not get the service's passwords.
 *
 * @param name as people know it; its setting is SLIPWAY_ and this name
 * @param path a path, or a name on PATH
 */
public record Program(String name, String path, ReadLimits limits, int mostOutput) {
  private static final String ERRORS = "errors";
  private static final int ERROR_BYTES_READ = 4 * 1024 * 1024;
  private static final int PART_BYTES = 64 * 1024;
  private static final int LONGEST_ERROR = 800;
  private static final Pattern ERROR =
      Pattern.compile("(?m)^Error: ((INSTALLATION|UPGRADE) FAILED: )?");

  /** The environment variables that a program needs to reach a server. */
  private static final Set<String> INHERITED =
      Set.of(
          "PATH",
          "SSL_CERT_FILE",
          "SSL_CERT_DIR",
          "HTTP_PROXY",
          "HTTPS_PROXY",
          "NO_PROXY",
          "http_proxy",
          "https_proxy",
          "no_proxy");

  public Program {
    // It runs in another folder.
    path = path.contains("/") ? Path.of(path).toAbsolutePath().toString() : path;
  }

  /** How a run ended. It is not a record, so that it never prints what the program wrote. */
  public static final class Exit {
    private final int code;
    private final byte[] output;
    private final String errors;

    private Exit(int code, byte[] output, String errors) {
      this.code = code;
      this.output = output;
      this.errors = errors;
    }

    public int code() {
      return code;
    }

    public byte[] output() {
      return output;
    }

    public String errors() {
      return errors;
    }

    /** The output, or the fault that is made from the program's own words. */
    public byte[] orThrow(Function<String, RuntimeException> fault) {
      if (code != 0) {
        throw fault.apply(errorIn(errors));
      }
      return output;
    }
  }

  /** Runs it to its end. An interrupt of the thread ends it. */
  public Exit run(PrivateFolder home, List<String> arguments, Map<String, String> environment) {
    return run(home, arguments, environment, Limit.PROGRAM_TIME, read -> {});
  }

  /**
   * The same, with another deadline.
   *
   * @param reading is told now and then how many bytes it has read, and throws to end it
   */
  public Exit run(
      PrivateFolder home,
      List<String> arguments,
      Map<String, String> environment,
      Limit time,
      LongConsumer reading) {
    Process process = start(builder(home, arguments, environment));
    Thread caller = Thread.currentThread();
    long start = System.nanoTime();
    Consumer<ProcessLimits> check =
        run -> {
          if (SharedTask.isStopped(caller)) {
            throw stopped();
          }
          if (limits.isOver(time, start)) {
            throw timedOut(limits.describe(time));
          }
          requireWithinLimit(home.resolve(ERRORS).toFile().length());
          reading.accept(run.bytesRead());
        };
    try (ProcessLimits limited = new ProcessLimits(name, process, limits, check);
        InputStream out = process.getInputStream()) {
      process.getOutputStream().close();
      byte[] output = readWithinLimit(out);
      int code = process.waitFor();
      if (limited.cause().isPresent()) {
        throw limited.cause().get();
      }
      return new Exit(code, output, code == 0 ? "" : errors(home));
    } catch (IOException e) {
      throw ProgramFailure.ofFolder(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw stopped();
    }
  }

  /**
   * Starts it with only files for its streams, so that it can finish its work if the service is
   * killed.
   */
  public ProcessLimits detach(
      PrivateFolder home,
      List<String> arguments,
      Map<String, String> environment,
      byte[] input,
      Duration deadline) {
    Path file = home.write("input", input);
    Process process =
        start(
            builder(home, arguments, environment)
                .redirectInput(file.toFile())
                .redirectOutput(Redirect.DISCARD));
    // The program has it open. Should this fail, the file goes with the folder.
    var unused = file.toFile().delete();
    long start = System.nanoTime();
    Consumer<ProcessLimits> check =
        run -> {
          if (Duration.ofNanos(System.nanoTime() - start).compareTo(deadline) > 0) {
            throw timedOut(Durations.format(deadline));
          }
        };
    ProcessLimits limited = new ProcessLimits(name, process, limits, check);
    var unusedToo = process.onExit().thenRun(limited::close);
    return limited;
  }

  /** What the last run in a folder wrote as errors. */
  public static String errors(PrivateFolder home) {
    // The folder's name differs from run to run, and a status must not.
    return new String(home.read(ERRORS, ERROR_BYTES_READ), UTF_8).replace(home.path() + "/", "");
  }

  /** The error among a program's warnings, as one bounded line. */
  public static String errorIn(String errors) {
    Matcher error = ERROR.matcher(errors);
    String line =
        (error.find() ? errors.substring(error.end()) : errors)
            .replace("Use --debug flag to render out invalid YAML", "")
            .replaceAll("[\\s\\p{Cntrl}]+", " ")
            .strip();
    // Cut from the middle, because an error starts with its location and ends with its cause.
    int half = LONGEST_ERROR / 2;
    return line.length() <= LONGEST_ERROR
        ? line
        : line.substring(0, half) + " ... " + line.substring(line.length() - half);
  }

  private ProcessBuilder builder(
      PrivateFolder home, List<String> arguments, Map<String, String> environment) {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(Stream.of(path), arguments.stream()).toList())
            .directory(home.path().toFile())
            .redirectError(home.resolve(ERRORS).toFile());
    builder.environment().keySet().retainAll(INHERITED);
    builder.environment().put("HOME", home.path().toString());
    builder.environment().put("TMPDIR", home.path().toString());
    builder.environment().putAll(environment);
    return builder;
  }

  private Process start(ProcessBuilder builder) {
    try {
      return builder.start();
    } catch (IOException e) {
      throw unavailable(
          "could not be started as " + path,
          "Install it, or set SLIPWAY_" + name.toUpperCase(Locale.ROOT) + " to its path.");
    }
  }

  // Parts are joined at the end, because a growing buffer would use twice the limit.
  private byte[] readWithinLimit(InputStream out) throws IOException {
    List<byte[]> parts = new ArrayList<>();
    long size = 0;
    for (byte[] part = out.readNBytes(PART_BYTES);
        part.length > 0;
        part = out.readNBytes(PART_BYTES)) {
      size += part.length;
      requireWithinLimit(size);
      parts.add(part);
    }
    ByteBuffer whole = ByteBuffer.allocate((int) size);
    parts.forEach(whole::put);
    return whole.array();
  }

  /**
   * Throws if the output is too large. Callers use it for output that the program left in a file.
   */
  public void requireWithinLimit(long bytes) {
    if (bytes > mostOutput) {
      throw new ProgramFailure(
          ProgramFailure.Kind.TOO_MUCH_OUTPUT,
          name + " wrote more than the limit of " + InputLimits.size(mostOutput),
          "Give it less at a time.");
    }
  }

  private ProgramFailure timedOut(String limit) {
    return unavailable("did not finish within " + limit, "If this lasts, check what it was given.");
  }

  private ProgramFailure stopped() {
    return unavailable("was stopped", "Nothing; it is run again.");
  }

  private ProgramFailure unavailable(String what, String advice) {
    return new ProgramFailure(ProgramFailure.Kind.UNAVAILABLE, name + " " + what, advice);
  }
}
