package dev.slipway.cli.command.importer;

import picocli.CommandLine.Command;

@Command(
    name = "import",
    description = "Write the specs for what another tool has built, with no server.",
    footer =
        "%nExamples:%n  slipway import flux clusters/edge --cluster edge%n  slipway import talos --secrets secrets.yaml --config 192.0.2.31=cp-1.yaml",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {ImportFluxCommand.class, ImportArgoCdCommand.class, ImportTalosCommand.class})
public final class ImportCommand {}
