package dev.slipway.cli.gateway;

import dev.slipway.cli.CommandFailure;

/** The gateway did not answer, or could not serve. It may later. */
final class Unavailable extends CommandFailure {
  Unavailable(String line) {
    super(line);
  }
}
