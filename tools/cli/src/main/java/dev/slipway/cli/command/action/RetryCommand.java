package dev.slipway.cli.command.action;

import dev.slipway.model.Action;
import picocli.CommandLine.Command;

@Command(
    name = "retry",
    description = "Try the rolled-back revision of an Application, a MachinePool or a Fleet again.",
    footer = "%nExamples:%n  slipway retry application shop%n  slipway retry machinepool general")
public final class RetryCommand extends ActionCommand {

  public RetryCommand() {
    super(Action.Verb.RETRY);
  }
}
