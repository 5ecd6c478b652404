package dev.slipway.reference;

import static dev.slipway.reference.MarkdownWriter.code;

import dev.slipway.cli.Slipway;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Every command, from what its {@code --help} prints. */
final class CommandsPage {
  private static final int NO_WRAPPING = 1000;

  private CommandsPage() {}

  static void write(MarkdownWriter page) {
    page.heading(1, "Commands");
    page.paragraph("`slipway COMMAND --help` prints the same for one command.");
    write(page, Slipway.commandLine().setUsageHelpWidth(NO_WRAPPING));
  }

  private static void write(MarkdownWriter page, CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    if (spec.usageMessage().hidden()) {
      return;
    }
    page.heading(2, spec.qualifiedName());
    page.paragraph(String.join(" ", spec.usageMessage().description()).formatted());
    page.codeBlock("text", synopsis(spec));
    page.table(
        List.of("Command", "Does"),
        command.getSubcommands().values().stream()
            .map(CommandLine::getCommandSpec)
            .filter(child -> !child.usageMessage().hidden())
            .map(child -> List.of(code(child.name()), child.usageMessage().description()[0]))
            .toList());
    page.table(
        List.of("Argument", "Means"),
        Stream.<ArgSpec>concat(
                spec.positionalParameters().stream(),
                spec.options().stream()
                    .filter(
                        option ->
                            spec.parent() == null || !(option.usageHelp() || option.versionHelp())))
            .filter(argument -> !argument.hidden())
            .map(argument -> List.of(spelling(argument), meaning(argument)))
            .toList());
    List<String> examples =
        String.join("\n", spec.usageMessage().footer())
            .formatted()
            .strip()
            .lines()
            .map(String::strip)
            .toList();
    page.paragraph(examples.get(0));
    page.codeBlock("sh", String.join("\n", examples.subList(1, examples.size())));
    command.getSubcommands().values().forEach(child -> write(page, child));
  }

  private static String synopsis(CommandSpec spec) {
    if (spec.usageMessage().customSynopsis().length > 0) {
      return String.join("\n", spec.usageMessage().customSynopsis()).replace("   or: ", "");
    }
    spec.usageMessage().abbreviateSynopsis(true);
    return new Help(spec, Help.defaultColorScheme(Help.Ansi.OFF)).synopsis(0).strip();
  }

  private static String spelling(ArgSpec argument) {
    if (!(argument instanceof OptionSpec option)) {
      return code(argument.paramLabel());
    }
    String names = String.join(", ", option.names());
    return code(
        (option.negatable() ? names.replace("--", "--[no-]") : names)
            + (option.arity().max() == 0 ? "" : " " + option.paramLabel()));
  }

  private static String meaning(ArgSpec argument) {
    return (argument.isOption() && argument.required() ? "Required. " : "")
        + String.join(" ", argument.description());
  }
}
