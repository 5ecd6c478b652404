package dev.slipway.cli.client;

import dev.slipway.cli.CommandFailure;
import dev.slipway.cli.input.Specs;
import dev.slipway.cli.show.Words;
import dev.slipway.cli.terminal.Shell;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that reads specs, and goes on only if they pass the offline checks. */
abstract class SpecCommand extends ClientCommand {
  @Option(
      names = {"-f", "--filename"},
      required = true,
      paramLabel = "FILE|DIR|-",
      description =
          "A YAML or JSON file, a folder of them, or - for standard input. May be repeated.")
  private List<String> sources = new ArrayList<>();

  SpecCommand(Shell shell) {
    super(shell);
  }

  Specs readValid(String consequence) {
    Specs specs = Specs.read(sources, shell);
    List<String> faults = specs.faults(namespace);
    if (!faults.isEmpty()) {
      throw listing(faults, consequence);
    }
    return specs;
  }

  /** Prints the faults, and returns the failure that sums them up. */
  CommandFailure listing(List<String> faults, String consequence) {
    shell.err().lines(faults);
    return new CommandFailure(Words.count(faults.size(), "fault") + "; " + consequence);
  }
}
