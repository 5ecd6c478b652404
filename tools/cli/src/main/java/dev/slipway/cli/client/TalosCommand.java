package dev.slipway.cli.client;

import picocli.CommandLine.Command;

/** {@code slipway talos}. */
@Command(
    name = "talos",
    description = "Work with Talos machine configs offline.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = RenderCommand.class)
public final class TalosCommand {}
