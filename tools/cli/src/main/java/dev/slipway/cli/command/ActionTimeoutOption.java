package dev.slipway.cli.command;

import java.time.Duration;
import picocli.CommandLine.Option;

/** The {@code --timeout} of every action. */
public final class ActionTimeoutOption {
  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      converter = ArgumentConverters.ToTimeout.class,
      description = "How long to wait for the answer. Default: 2m.")
  private Duration timeout = Duration.ofMinutes(2);

  public Duration value() {
    return timeout;
  }
}
