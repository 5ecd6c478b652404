package dev.slipway.cli.command.action;

import dev.slipway.model.Action;
import picocli.CommandLine.Command;

@Command(
    name = "promote",
    description = "Promote a Rollout now, whatever steps and evidence are missing.",
    footer = "%nExample:%n  slipway promote shop-3")
public final class PromoteCommand extends RolloutCommand {

  public PromoteCommand() {
    super(Action.Verb.PROMOTE);
  }
}
