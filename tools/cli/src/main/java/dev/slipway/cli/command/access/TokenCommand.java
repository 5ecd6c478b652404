package dev.slipway.cli.command.access;

import dev.slipway.cli.command.ArgumentConverters;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.gateway.ApiPath;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "token",
    description = "Make, list and revoke named tokens.",
    footer = "%nExample:%n  slipway token list -n shop",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      TokenCreateCommand.class,
      TokenListCommand.class,
      TokenCommand.Revoke.class,
      TokenCommand.Resume.class
    })
public final class TokenCommand {
  abstract static class OnOneToken extends ClientCommand {
    @Parameters(
        paramLabel = "NAME",
        converter = ArgumentConverters.ToName.class,
        description = "The token's name.")
    private String name = "";

    ApiPath token() {
      return ApiPath.in(namespace).at("tokens").at(name);
    }

    int send(String method, ApiPath path, String outcome) {
      gateway().exchange(method, path, "name");
      shell.out().line("Token " + name + " " + outcome);
      return DONE;
    }
  }

  @Command(
      name = "revoke",
      description = "Make a named token useless, at once.",
      footer = "%nExample:%n  slipway token revoke ci -n shop")
  public static final class Revoke extends OnOneToken {
    @Override
    protected int run() {
      return send("DELETE", token(), "revoked");
    }
  }

  @Command(
      name = "resume",
      description = "Let a named token work again after a restore.",
      footer = "%nExample:%n  slipway token resume ci -n shop")
  public static final class Resume extends OnOneToken {
    @Override
    protected int run() {
      return send("POST", token().at("resume"), "resumed");
    }
  }
}
