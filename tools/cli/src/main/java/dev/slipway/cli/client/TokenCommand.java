package dev.slipway.cli.client;

import picocli.CommandLine.Command;

/** {@code slipway token}. */
@Command(
    name = "token",
    description = "Make, list and revoke named tokens.",
    footer = "%nExample:%n  slipway token list -n shop",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      TokenCreateCommand.class,
      TokenListCommand.class,
      TokenRevokeCommand.class,
      TokenResumeCommand.class
    })
public final class TokenCommand {}
