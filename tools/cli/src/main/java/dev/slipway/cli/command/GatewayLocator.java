package dev.slipway.cli.command;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.GatewayEndpoint;
import dev.slipway.cli.local.LocalFolder;
import dev.slipway.cli.terminal.UserShell;
import java.util.Optional;

/** Finds the gateway: from the environment, else from the default folder of {@code up}. */
public final class GatewayLocator {
  private GatewayLocator() {}

  public static GatewayEndpoint find(UserShell shell) {
    Optional<String> url = shell.variable("SLIPWAY_URL");
    Optional<String> token = shell.variable("SLIPWAY_TOKEN");
    if (url.isPresent()) {
      // The folder's token is for the folder's gateway, and is sent to no other.
      if (token.isEmpty()) {
        throw new CommandFailure(
            "SLIPWAY_URL is set but SLIPWAY_TOKEN is not; set both, or neither");
      }
      return GatewayEndpoint.of(url.get(), token.get());
    }
    LocalFolder folder = LocalFolder.standard(shell.environment());
    Optional<LocalFolder.Connection> local = folder.connection();
    if (local.isEmpty()) {
      throw new CommandFailure(
          "Slipway was never started in %s; run `slipway up`, or set SLIPWAY_URL and SLIPWAY_TOKEN"
              .formatted(folder.path()));
    }
    return GatewayEndpoint.of(local.get().url().toString(), token.orElse(local.get().token()));
  }
}
