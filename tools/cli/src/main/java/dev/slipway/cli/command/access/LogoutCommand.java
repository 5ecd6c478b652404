package dev.slipway.cli.command.access;

import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.gateway.GatewayEndpoint;
import dev.slipway.cli.gateway.SavedLogin;
import dev.slipway.cli.terminal.UserShell;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
    name = "logout",
    description = "End the session of `slipway login`, and forget its server and token.",
    footer = "%nExample:%n  slipway logout")
public final class LogoutCommand extends BaseCommand {
  @Override
  protected int run() {
    SavedLogin saved = SavedLogin.standard(shell.environment());
    Optional<GatewayEndpoint> login = saved.readIfIntact();
    // First, so that a server that is gone cannot keep anyone logged in.
    saved.delete();
    if (login.isEmpty()) {
      shell.err().line("You are not signed in");
      return DONE;
    }
    if (!end(login.get(), shell)) {
      return FAILED;
    }
    shell.out().line("Signed out of " + login.get());
    return DONE;
  }

  /** Ends a session at its own gateway. If that fails, this says so and returns false. */
  static boolean end(GatewayEndpoint login, UserShell shell) {
    try {
      new GatewayClient(login).logout();
      return true;
    } catch (CommandFailure e) {
      shell
          .err()
          .line(
              "slipway: the token for %s is forgotten, but its session lasts until it expires or an admin ends it: %s"
                  .formatted(login, e.getMessage()));
      return false;
    }
  }
}
