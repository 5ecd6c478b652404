package dev.slipway.cli.command.apply;

import dev.slipway.cli.printer.DisplayText;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "validate",
    description = {
      "Check specs offline.",
      "Each fault is printed as FILE:LINE: Kind name: field: message."
    },
    footer =
        "%nExamples:%n  slipway validate -f cluster.yaml -f apps/"
            + "%n  slipway validate --live -f policy.yaml")
public final class ValidateCommand extends SpecCommand {
  @Option(
      names = "--live",
      description =
          "Also have the server try each PromotionPolicy's queries, and replay it over the last day. Nothing is stored.")
  private boolean live;

  @Override
  protected int run() {
    ValidatedSpecs input = readValid("the input is not valid");
    if (live) {
      tryQueries(input);
    }
    int count = input.specs().count();
    shell
        .err()
        .line(DisplayText.count(count, "resource") + (count == 1 ? " is" : " are") + " valid");
    return DONE;
  }

  private void tryQueries(ValidatedSpecs input) {
    LivePolicyCheck check = LivePolicyCheck.of(input, gateway(), namespace);
    shell.err().lines(input.specs().located(check.notes()));
    shell.err().lines(input.specs().located(check.warnings()));
    if (!check.faults().isEmpty()) {
      throw input.refuse(check.faults());
    }
    String warned = DisplayText.count(check.warnings().size(), "warning");
    shell.err().line(DisplayText.count(check.objectives(), "objective") + " tried, " + warned);
  }
}
