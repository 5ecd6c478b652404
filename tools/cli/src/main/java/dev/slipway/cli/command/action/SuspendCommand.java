package dev.slipway.cli.command.action;

import dev.slipway.model.Action;
import picocli.CommandLine.Command;

@Command(
    name = "suspend",
    description = "Stop Slipway from acting on a resource.",
    footer = "%nExample:%n  slipway suspend application shop")
public final class SuspendCommand extends ActionCommand {

  public SuspendCommand() {
    super(Action.Verb.SUSPEND);
  }
}
