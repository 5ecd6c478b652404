package dev.slipway.cli.command.action;

import dev.slipway.model.Action;
import picocli.CommandLine.Command;

@Command(
    name = "replace",
    description =
        "Wipe and replace a MachinePool's members, or one of them, within its update policy.",
    footer =
        "%nExamples:%n  slipway replace machinepool general%n  slipway replace machine general-2")
public final class ReplaceCommand extends ActionCommand {
  public ReplaceCommand() {
    super(Action.Verb.REPLACE);
  }
}
