package dev.slipway.cli.failure;

/** Ends a command with exit status 1 and a message for the user, without a stack trace. */
public class CommandFailure extends RuntimeException {
  public CommandFailure(String message) {
    super(message);
  }
}
