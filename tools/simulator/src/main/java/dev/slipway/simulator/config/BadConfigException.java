package dev.slipway.simulator.config;

/**
 * A machine config that Talos would refuse. As with Talos, the message can quote the config: it
 * goes to the caller and never to a log.
 */
public final class BadConfigException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BadConfigException(String message) {
    super(message);
  }
}
