package dev.slipway.cli.command.talos;

import picocli.CommandLine.Command;

@Command(
    name = "talos",
    description = "Work with Talos machine configs offline.",
    footer = "%nExample:%n  slipway talos render -f cluster.yaml --out configs",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = RenderCommand.class)
public final class TalosCommand {}
