package dev.slipway.cli.client;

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

  SpecInput readValid(String consequence) {
    return new SpecInput(shell, sources, namespace, consequence);
  }
}
