package dev.slipway.cli.terminal;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Everything that a command takes from the process around it.
 *
 * @param screen the present size of the terminal that {@code out} is; empty for a pipe or a file
 */
public record UserShell(
    Map<String, String> environment,
    Path workingDirectory,
    InputStream in,
    Output out,
    Output err,
    Supplier<Optional<TerminalSize>> screen) {

  public static UserShell ofThisProcess() {
    // System.out would swallow a failed write, and leave half a kubeconfig behind exit code 0.
    return new UserShell(
        System.getenv(),
        Path.of("").toAbsolutePath(),
        System.in,
        new Output(new FileOutputStream(FileDescriptor.out)),
        new Output(System.err),
        TerminalSize::ofStandardOutput);
  }

  /** An environment variable; one that is set to nothing counts as unset. */
  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }
}
