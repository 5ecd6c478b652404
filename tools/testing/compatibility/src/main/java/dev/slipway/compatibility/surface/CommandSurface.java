package dev.slipway.compatibility.surface;

import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Describes a command: its options, its arguments and its subcommands. */
final class CommandSurface {
  private CommandSurface() {}

  static ApiElement of(CommandLine root) {
    return command(root.getCommandName(), root);
  }

  private static ApiElement command(String name, CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    return ApiElement.named(name)
        .withParts(spec.options().stream().flatMap(CommandSurface::spellings))
        .withParts(spec.positionalParameters().stream().map(CommandSurface::positional))
        .withParts(
            command.getSubcommands().entrySet().stream()
                .map(named -> command(named.getKey(), named.getValue())));
  }

  private static Stream<ApiElement> spellings(OptionSpec option) {
    Stream<String> negations =
        Stream.of(option.names())
            .filter(unused -> option.negatable())
            .map(
                name ->
                    option
                        .command()
                        .negatableOptionTransformer()
                        .makeNegative(name, option.command()));
    return Stream.concat(Stream.of(option.names()), negations)
        .map(
            name ->
                argument(name, option)
                    .with(Trait.IS, option.arity().max() == 0 ? "flag" : "value")
                    // Only one spelling is marked, so that a required option may get another.
                    .markedIf(
                        option.required() && name.equals(option.longestName()), Trait.REQUIRED));
  }

  private static ApiElement positional(PositionalParamSpec parameter) {
    return argument("argument " + (parameter.index().min() + 1), parameter)
        .markedIf(parameter.arity().min() > 0, Trait.REQUIRED);
  }

  private static ApiElement argument(String name, ArgSpec argument) {
    ApiElement element = ApiElement.named(name).markedIf(argument.isMultiValue(), Trait.REPEATABLE);
    if (argument.defaultValue() != null) {
      element = element.with(Trait.DEFAULT, argument.defaultValue());
    }
    Object[] choices = argument.auxiliaryTypes()[0].getEnumConstants();
    return choices == null
        ? element
        : element.withSet(
            Trait.ONLY,
            Stream.of(choices).map(choice -> choice.toString().toLowerCase(Locale.ROOT)));
  }
}
