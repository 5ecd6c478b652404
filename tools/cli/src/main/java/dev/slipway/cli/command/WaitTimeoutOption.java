package dev.slipway.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.failure.UsageFailure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --timeout} of a wait. Its default is long enough to image a server. */
public final class WaitTimeoutOption {
  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      converter = ArgumentConverters.ToTimeout.class,
      description = "How long to wait, such as 90s or 5m. Default: 30m.")
  private @Nullable Duration given;

  public Duration value() {
    return requireNonNullElse(given, Duration.ofMinutes(30));
  }

  /** Refuses the options that contradict {@code --wait}, or its absence. */
  public void check(boolean waiting, boolean dryRun) {
    if (given != null && !waiting) {
      throw new UsageFailure("--timeout has no effect without --wait; add --wait or leave it out");
    }
    if (waiting && dryRun) {
      throw new UsageFailure("a dry run leaves nothing to wait for; leave out --wait or --dry-run");
    }
  }
}
