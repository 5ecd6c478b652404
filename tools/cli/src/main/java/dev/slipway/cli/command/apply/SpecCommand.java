package dev.slipway.cli.command.apply;

import dev.slipway.cli.command.ClientCommand;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that reads specs, and goes on only if they pass the offline checks. */
public abstract class SpecCommand extends ClientCommand {
  @Option(
      names = {"-f", "--filename"},
      required = true,
      paramLabel = "FILE|DIR|-",
      description =
          "A YAML or JSON file, a folder of them, or - for standard input. May be repeated. Of a folder, the files that end in .yaml, .yml or .json are read in order of name, without subfolders and hidden files.")
  private List<String> sources = new ArrayList<>();

  protected ValidatedSpecs readValid(String consequence) {
    return new ValidatedSpecs(shell, sources, namespace, consequence);
  }
}
