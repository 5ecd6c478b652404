package dev.slipway.talos.config;

/** A config that cannot be made. The message names the field to mend, and quotes no config. */
public final class InvalidConfig extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public InvalidConfig(String message) {
    super(message);
  }
}
