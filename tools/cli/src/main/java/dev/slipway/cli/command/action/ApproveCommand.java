package dev.slipway.cli.command.action;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.printer.DescribePrinter;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "approve",
    description = {
      "Release the work that is held for approval.",
      "It prints the plan, and approves that plan only.",
      "It does not prompt. To review the plan first, run `slipway describe` and pass its digest as --digest."
    },
    footer =
        "%nExamples:%n  slipway approve application shop"
            + "%n  slipway approve application shop --digest 5f0c2e7a9b1d3c48")
public final class ApproveCommand extends ActionCommand {
  @Option(
      names = "--digest",
      paramLabel = "DIGEST",
      description = "Approve only if this, from `slipway describe`, is still the held plan.")
  private @Nullable String reviewed;

  public ApproveCommand() {
    super(Action.Verb.APPROVE);
  }

  @Override
  ApiPath prepare(ApiPath request) {
    HeldPlan held = fetch().status().held();
    if (held == null) {
      throw new CommandFailure(label() + " holds nothing for approval");
    }
    shell.out().lines(DescribePrinter.held(key(), held));
    if (reviewed != null && !reviewed.equals(held.digest())) {
      throw new CommandFailure(
          "the held plan is now %s, not %s; nothing was approved, so review it and approve again"
              .formatted(held.digest(), reviewed));
    }
    return request.with("digest", held.digest());
  }
}
