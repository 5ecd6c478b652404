package dev.slipway.cli.command.read;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.cli.printer.ResultPrinter;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "results",
    description = {
      "Show what the newest run applied, pruned, left out and failed at.",
      "It exits 0 even if the result lists failures. Without --all, it exits 1 if there is no result yet."
    },
    footer =
        "%nExamples:%n  slipway results application shop"
            + "%n  slipway results addonset edge-base --all -o json")
public final class ResultsCommand extends ResourceCommand {
  @Option(names = "--all", description = "Every result that is kept, newest first.")
  private boolean all;

  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    ApiPath route = route().at("results");
    List<JsonNode> results = all ? gateway().list(route) : gateway().first(1, route);
    OutputFormat format = output.format();
    if (all && format != null) {
      format.printList(shell.out(), results);
    } else if (results.isEmpty()) {
      fail(
          label()
              + " has no result yet; `"
              + DisplayText.command("describe", key())
              + "` says what it waits for");
      return all ? DONE : FAILED;
    } else if (format != null) {
      format.print(shell.out(), results.get(0));
    } else {
      List<String> lines = new ArrayList<>();
      for (JsonNode result : results) {
        lines.add("");
        lines.addAll(ResultPrinter.lines(Json.read(result, ApplyResult.class), Instant.now()));
      }
      shell.out().lines(lines.subList(1, lines.size()));
    }
    return DONE;
  }
}
