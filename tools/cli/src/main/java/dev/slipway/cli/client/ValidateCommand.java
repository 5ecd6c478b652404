package dev.slipway.cli.client;

import dev.slipway.cli.show.Words;
import dev.slipway.cli.terminal.Shell;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code slipway validate}. */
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

  public ValidateCommand() {
    this(Shell.ofThisProcess());
  }

  ValidateCommand(Shell shell) {
    super(shell);
  }

  @Override
  int run() {
    SpecInput input = readValid("the input is not valid");
    if (live) {
      tryQueries(input);
    }
    int count = input.specs().count();
    shell.err().line(Words.count(count, "resource") + (count == 1 ? " is" : " are") + " valid");
    return DONE;
  }

  private void tryQueries(SpecInput input) {
    LiveCheck check = LiveCheck.of(input, gateway(), namespace);
    shell.err().lines(input.specs().located(check.notes()));
    shell.err().lines(input.specs().located(check.doubts()));
    if (!check.faults().isEmpty()) {
      throw input.refuse(check.faults());
    }
    shell
        .err()
        .line(
            Words.count(check.objectives(), "objective")
                + " tried, "
                + Words.count(check.doubts().size(), "warning"));
  }
}
