package dev.slipway.cli.command.action;

import dev.slipway.model.Action;
import picocli.CommandLine.Command;

@Command(
    name = "restart",
    description =
        "Drain and reboot a MachinePool's members, or one of them, within its update policy.",
    footer =
        "%nExamples:%n  slipway restart machinepool general%n  slipway restart machine general-2")
public final class RestartCommand extends ActionCommand {

  public RestartCommand() {
    super(Action.Verb.RESTART);
  }
}
