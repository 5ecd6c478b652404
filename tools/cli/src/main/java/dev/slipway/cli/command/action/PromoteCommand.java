package dev.slipway.cli.command.action;

import dev.slipway.model.Action;
import picocli.CommandLine.Command;

@Command(
    name = "promote",
    description =
        "Promote a Rollout, or pass a Fleet's present stage, whatever steps and evidence are missing.",
    footer = "%nExamples:%n  slipway promote shop-3%n  slipway promote fleet stores")
public final class PromoteCommand extends RolloutCommand {

  public PromoteCommand() {
    super(Action.Verb.PROMOTE);
  }
}
