package dev.slipway.cli.gateway;

import dev.slipway.cli.failure.CommandFailure;

/** The gateway did not answer, or could not serve. It may later. */
public final class GatewayUnavailable extends CommandFailure {
  GatewayUnavailable(String line) {
    super(line);
  }
}
