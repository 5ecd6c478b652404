package dev.slipway.cli.importer;

/** No spec can be written for an object. The message says why and what to do, with no secret. */
public final class NotConvertible extends RuntimeException {
  public NotConvertible(String message) {
    super(message);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
