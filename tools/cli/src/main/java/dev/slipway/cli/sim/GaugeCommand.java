package dev.slipway.cli.sim;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "gauge",
    description = "Set a gauge that Prometheus scrapes, or end it.",
    footer = "%nExample:%n  slipway sim gauge queue_depth 450 --label queue=mail")
final class GaugeCommand extends SimulatorCommand {
  @Parameters(index = "0", paramLabel = "NAME", description = "As queue_depth.")
  private String name = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "VALUE",
      description = "Left out, the series ends.")
  private @Nullable Double value;

  @Option(names = "--label", paramLabel = "KEY=VALUE", description = "A label of the series.")
  private @Nullable Map<String, String> labels;

  @Option(
      names = "--node-label",
      paramLabel = "KEY=VALUE",
      description = "Each Node with this label reports the series.")
  private @Nullable Map<String, String> nodeLabels;

  @Override
  List<String> run() throws InterruptedException {
    ObjectNode gauge =
        Json.object()
            .put("name", name)
            .putPOJO("labels", labels)
            .putPOJO("nodeLabels", nodeLabels)
            .put("value", value);
    return List.of(
        (value == null ? "Gauge ended: " : "Gauge set: ")
            + send("PUT", "/gauges", Json.text(gauge)));
  }
}
