package dev.slipway.cli.client;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --timeout} of the waits that may take as long as a server takes to be imaged. */
final class TimeoutOption {
  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      converter = Converters.ToTimeout.class,
      description = "How long to wait, such as 90s or 5m. Default: 30m.")
  private @Nullable Duration given;

  Duration value() {
    return requireNonNullElse(given, Duration.ofMinutes(30));
  }

  void refuseUnless(boolean waiting) {
    if (given != null && !waiting) {
      throw new Misuse("--timeout has no effect without --wait; add --wait or leave it out");
    }
  }
}
