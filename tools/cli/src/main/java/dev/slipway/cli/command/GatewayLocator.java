package dev.slipway.cli.command;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.GatewayEndpoint;
import dev.slipway.cli.gateway.SavedLogin;
import dev.slipway.cli.local.LocalFolder;
import dev.slipway.cli.terminal.UserShell;
import java.util.Optional;

/**
 * Finds the gateway: from the environment, else from a login, else from the default folder of
 * {@code up}.
 */
public final class GatewayLocator {
  private GatewayLocator() {}

  public static GatewayEndpoint find(UserShell shell) {
    Optional<String> url = shell.variable("SLIPWAY_URL");
    Optional<String> token = shell.variable("SLIPWAY_TOKEN");
    SavedLogin saved = SavedLogin.standard(shell.environment());
    if (url.isPresent()) {
      return token.isPresent()
          ? GatewayEndpoint.of(url.get(), token.get())
          : loginFor(GatewayEndpoint.serverUrl(url.get(), "SLIPWAY_URL"), saved);
    }
    Optional<GatewayEndpoint> login =
        shell.variable("SLIPWAY_DIR").isPresent() ? Optional.empty() : saved.read();
    if (login.isPresent()) {
      return token.map(own -> GatewayEndpoint.of(login.get().url(), own)).orElse(login.get());
    }
    LocalFolder folder = LocalFolder.standard(shell.environment());
    Optional<LocalFolder.Connection> local = folder.connection();
    if (local.isEmpty()) {
      throw new CommandFailure(
          "Slipway was never started in %s; run `slipway up`, or set SLIPWAY_URL and SLIPWAY_TOKEN, or run `slipway login URL`"
              .formatted(folder.path()));
    }
    return GatewayEndpoint.of(local.get().url().toString(), token.orElse(local.get().token()));
  }

  /** The token of a login or of a folder is for its own gateway, and is sent to no other. */
  private static GatewayEndpoint loginFor(String url, SavedLogin saved) {
    return saved
        .read()
        .filter(login -> login.url().equals(url))
        .orElseThrow(
            () ->
                new CommandFailure(
                    "SLIPWAY_URL is set but SLIPWAY_TOKEN is not; set both, or neither, or run `slipway login "
                        + url
                        + "`"));
  }
}
