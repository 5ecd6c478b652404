package dev.slipway.cli.command.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.printer.DescribePrinter;
import dev.slipway.cli.printer.ObjectsPrinter;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.preview.ObjectReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "describe",
    description = "Show a resource's conditions, advice, held plan and newest results.",
    footer = "%nExample:%n  slipway describe machine edge-cp-1")
public final class DescribeCommand extends ResourceCommand {
  private static final int RESULTS_SHOWN = 3;

  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    GatewayClient gateway = gateway();
    JsonNode resource = gateway.get(route());
    List<JsonNode> results = gateway.first(RESULTS_SHOWN, route().at("results"));
    ObjectNode withResults = resource.deepCopy();
    withResults.putArray("results").addAll(results);
    output.print(shell, withResults, () -> describe(resource, results));
    return DONE;
  }

  private List<String> describe(JsonNode resource, List<JsonNode> results) {
    List<ApplyResult> newest =
        results.stream().map(json -> Json.read(json, ApplyResult.class)).toList();
    Resource read = Json.read(resource, Resource.class);
    List<String> lines = new ArrayList<>(DescribePrinter.lines(read, newest, Instant.now()));
    if (read.kind().equals(Kinds.APPLICATION.name()) && !read.ready()) {
      ObjectReport objects = Json.read(gateway().get(route().at("objects")), ObjectReport.class);
      lines.addAll(ObjectsPrinter.lines(objects, Instant.now()));
    }
    return lines;
  }
}
