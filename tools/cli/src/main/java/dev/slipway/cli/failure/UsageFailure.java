package dev.slipway.cli.failure;

/** Options that make no sense together. It ends a command with exit code 2. */
public final class UsageFailure extends CommandFailure {
  public UsageFailure(String line) {
    super(line);
  }
}
