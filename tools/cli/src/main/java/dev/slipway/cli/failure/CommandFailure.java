package dev.slipway.cli.failure;

/** Ends a command with exit status 1 and a message for the user, without a stack trace. */
public class CommandFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CommandFailure(String message) {
    super(message);
  }
}
