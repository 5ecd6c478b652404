package dev.slipway.cli.command.action;

import dev.slipway.model.Action;
import picocli.CommandLine.Command;

@Command(
    name = "abort",
    description = "Roll a Rollout back now.",
    footer = "%nExample:%n  slipway abort shop-3")
public final class AbortCommand extends RolloutCommand {

  public AbortCommand() {
    super(Action.Verb.ABORT);
  }
}
