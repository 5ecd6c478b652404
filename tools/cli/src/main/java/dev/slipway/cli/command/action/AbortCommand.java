package dev.slipway.cli.command.action;

import dev.slipway.model.Action;
import picocli.CommandLine.Command;

@Command(
    name = "abort",
    description = "Roll back a Rollout, or a Fleet's releases that are under way.",
    footer = "%nExamples:%n  slipway abort shop-3%n  slipway abort fleet stores")
public final class AbortCommand extends RolloutCommand {

  public AbortCommand() {
    super(Action.Verb.ABORT);
  }
}
