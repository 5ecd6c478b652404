package dev.slipway.cli.client;

import dev.slipway.cli.CommandFailure;

/** Options that make no sense together. It ends a command with exit code 2. */
final class Misuse extends CommandFailure {
  Misuse(String line) {
    super(line);
  }
}
