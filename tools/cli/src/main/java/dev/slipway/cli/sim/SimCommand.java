package dev.slipway.cli.sim;

import picocli.CommandLine.Command;

@Command(
    name = "sim",
    description =
        "Break, slow down and mend simulated hosts, and set the metrics that they report.",
    footer = "%nExamples:%n  slipway sim break host-3%n  slipway sim mend host-3",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      HostCommands.Hosts.class,
      HostCommands.Break.class,
      HostCommands.Mend.class,
      SlowCommand.class,
      TrafficCommand.class,
      GaugeCommand.class
    })
public final class SimCommand {}
