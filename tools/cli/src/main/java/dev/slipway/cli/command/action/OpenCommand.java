package dev.slipway.cli.command.action;

import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.Action;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "open",
    description =
        "Open a cluster's maintenance window now, also during a freeze. The audit trail notes it.",
    footer = "%nExample:%n  slipway open cluster berlin-1 --for 2h")
public final class OpenCommand extends ResourceCommand {
  @Option(
      names = "--for",
      paramLabel = "DURATION",
      description = "How long it stays open; 0s ends that early. Default: 1h.")
  private String duration = "1h";

  @Override
  protected int run() {
    var unused = gateway().post(ApiPath.action(key(), Action.Verb.OPEN).with("target", duration));
    shell
        .out()
        .line(
            label()
                + ": open until "
                + fetch().metadata().annotations().get(MaintenanceSchedule.OPEN_UNTIL));
    return DONE;
  }
}
