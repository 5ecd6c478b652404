package dev.slipway.cli.client;

import dev.slipway.cli.CommandFailure;
import dev.slipway.cli.gateway.Endpoint;
import dev.slipway.cli.local.LocalFolder;
import dev.slipway.cli.terminal.Shell;
import java.util.Optional;

/** Finds the gateway: from the environment, else from the default folder of {@code up}. */
final class Endpoints {
  private Endpoints() {}

  static Endpoint find(Shell shell) {
    Optional<String> url = shell.variable("SLIPWAY_URL");
    Optional<String> token = shell.variable("SLIPWAY_TOKEN");
    if (url.isPresent()) {
      // The folder's token is for the folder's gateway, and is sent to no other.
      if (token.isEmpty()) {
        throw new CommandFailure(
            "SLIPWAY_URL is set but SLIPWAY_TOKEN is not; set both, or neither");
      }
      return Endpoint.of(url.get(), token.get());
    }
    LocalFolder folder = LocalFolder.standard(shell.environment());
    LocalFolder.Connection local =
        folder
            .connection()
            .orElseThrow(
                () ->
                    new CommandFailure(
                        "Slipway was never started in %s; run `slipway up`, or set SLIPWAY_URL and SLIPWAY_TOKEN"
                            .formatted(folder.path())));
    return Endpoint.of(local.url().toString(), token.orElse(local.token()));
  }
}
