package dev.slipway.servers;

/** A program could not be found, started or stopped. The message is written for the user. */
public final class ServerException extends RuntimeException {
  public ServerException(String message) {
    super(message);
  }

  /** Adds what the cause says to the message, since users see no stack trace. */
  public ServerException(String message, Exception cause) {
    super(
        message + " (" + cause.getClass().getSimpleName() + ": " + cause.getMessage() + ")", cause);
  }
}
