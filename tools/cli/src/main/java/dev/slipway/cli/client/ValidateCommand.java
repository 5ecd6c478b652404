package dev.slipway.cli.client;

import dev.slipway.cli.show.Words;
import dev.slipway.cli.terminal.Shell;
import picocli.CommandLine.Command;

/** {@code slipway validate}. */
@Command(
    name = "validate",
    description = {
      "Check specs offline.",
      "Each fault is printed as FILE:LINE: Kind name: field: message."
    })
public final class ValidateCommand extends SpecCommand {
  public ValidateCommand() {
    this(Shell.ofThisProcess());
  }

  ValidateCommand(Shell shell) {
    super(shell);
  }

  @Override
  int run() {
    int count = readValid("the input is not valid").specs().count();
    shell.err().line(Words.count(count, "resource") + (count == 1 ? " is" : " are") + " valid");
    return DONE;
  }
}
