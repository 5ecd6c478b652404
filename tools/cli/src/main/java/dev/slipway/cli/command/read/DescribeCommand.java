package dev.slipway.cli.command.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.ResourceCommand;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.printer.DescribePrinter;
import dev.slipway.cli.printer.EventTable;
import dev.slipway.cli.printer.ObjectsPrinter;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.preview.ObjectReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "describe",
    description =
        "Show a resource's conditions, advice, held plan, newest results and recent events.",
    footer = "%nExample:%n  slipway describe machine edge-cp-1")
public final class DescribeCommand extends ResourceCommand {
  private static final int RESULTS_SHOWN = 3;
  private static final int EVENTS_SHOWN = 10;

  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    GatewayClient gateway = gateway();
    JsonNode resource = gateway.get(route());
    List<JsonNode> results = gateway.first(RESULTS_SHOWN, route().at("results"));
    ObjectNode withResults = resource.deepCopy();
    withResults.putArray("results").addAll(results);
    List<JsonNode> events = events(gateway, resource);
    withResults.putArray("events").addAll(events);
    output.print(
        shell,
        withResults,
        () ->
            Stream.concat(
                    describe(resource, results).stream(), DescribePrinter.events(events).stream())
                .toList());
    return DONE;
  }

  /** Without those of an earlier resource of this name. */
  private List<JsonNode> events(GatewayClient gateway, JsonNode resource) {
    ApiPath route =
        ApiPath.in(namespace).at("events").with("kind", key().kind()).with("name", key().name());
    return EventTable.oldestFirst(gateway.first(EVENTS_SHOWN, route)).stream()
        .filter(event -> event.path("uid").equals(resource.at("/metadata/uid")))
        .toList();
  }

  private List<String> describe(JsonNode resource, List<JsonNode> results) {
    List<ApplyResult> newest =
        results.stream().map(json -> Json.read(json, ApplyResult.class)).toList();
    Resource read = Json.read(resource, Resource.class);
    List<String> lines = new ArrayList<>(DescribePrinter.lines(read, newest, Instant.now()));
    if (read.kind().equals(Kinds.APPLICATION.name()) && !read.ready()) {
      ObjectReport objects =
          Json.read(
              gateway().exchange("GET", route().at("objects"), "objects"), ObjectReport.class);
      lines.addAll(ObjectsPrinter.lines(objects, Instant.now()));
    }
    return lines;
  }
}
