package dev.slipway.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.cli.terminal.TextTable;
import dev.slipway.cli.terminal.UserShell;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The {@code -o} of every command that reads, and the choice that it makes between data and text.
 */
public final class FormatOption {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      converter = ArgumentConverters.ToFormat.class,
      description = "Print data for programs: json, yaml or jsonpath=TEMPLATE.")
  private @Nullable OutputFormat format;

  public @Nullable OutputFormat format() {
    return format;
  }

  /** Prints the data if {@code -o} was given, and else the lines for people. */
  public void print(UserShell shell, JsonNode data, Supplier<List<String>> lines) {
    if (format == null) {
      shell.out().lines(lines.get());
    } else {
      format.print(shell.out(), data);
    }
  }

  /** The same for a list, which people get as a table, or as the message {@code none}. */
  public void printList(
      UserShell shell,
      List<JsonNode> items,
      List<String> titles,
      Function<JsonNode, List<String>> row,
      String none) {
    if (format != null) {
      format.printList(shell.out(), items);
    } else if (items.isEmpty()) {
      shell.err().line(none);
    } else {
      shell
          .out()
          .lines(TextTable.of(Stream.concat(Stream.of(titles), items.stream().map(row)).toList()));
    }
  }
}
