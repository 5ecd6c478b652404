package dev.slipway.cli.sim;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "traffic",
    sortOptions = false,
    description = {
      "Set the load that simulated Pods or Nodes report, now and once they exist.",
      "With --namespace, --workload, --image or --label it is for Pods, and else for Nodes."
    },
    footer = "%nExample:%n  slipway sim traffic --image shop/web:2 --error-rate 0.2")
final class TrafficCommand extends SimulatorCommand {
  @Option(names = "--cluster", paramLabel = "NAME", description = "Only in this cluster.")
  private @Nullable String cluster;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "Pods of this namespace.")
  private @Nullable String namespace;

  @Option(names = "--workload", paramLabel = "NAME", description = "Pods of this Deployment.")
  private @Nullable String workload;

  @Option(names = "--image", paramLabel = "IMAGE", description = "Pods that run this image.")
  private @Nullable String image;

  @Option(names = "--label", paramLabel = "KEY=VALUE", description = "Pods with this label.")
  private @Nullable Map<String, String> labels;

  @Option(names = "--node", paramLabel = "NAME", description = "This Node, or Pods on it.")
  private @Nullable String node;

  @Option(
      names = "--node-label",
      paramLabel = "KEY=VALUE",
      description = "Nodes with this label, or Pods on them.")
  private @Nullable Map<String, String> nodeLabels;

  @Option(names = "--rps", paramLabel = "N", description = "Requests a second, for each.")
  private @Nullable Double requestsPerSecond;

  @Option(names = "--error-rate", paramLabel = "SHARE", description = "From 0 to 1.")
  private @Nullable Double errorRate;

  @Option(
      names = "--burst",
      paramLabel = "SECONDS",
      description = "Errors come in bursts of this length; 0 spreads them evenly.")
  private @Nullable Double burstSeconds;

  @Option(
      names = "--burst-share",
      paramLabel = "SHARE",
      description = "Of the time, that bursts fill; at first 0.1.")
  private @Nullable Double burstShare;

  @Option(names = "--latency", paramLabel = "SECONDS", description = "The mean.")
  private @Nullable Double latencySeconds;

  @Option(names = "--cpu", paramLabel = "SHARE", description = "Of each Node, from 0 to 1.")
  private @Nullable Double cpu;

  @Option(names = "--shared", description = "--rps and --cpu are totals, divided evenly.")
  private boolean shared;

  @Override
  List<String> run() throws InterruptedException {
    ObjectNode rule =
        Json.object()
            .put("cluster", cluster)
            .put("namespace", namespace)
            .put("workload", workload)
            .put("image", image)
            .putPOJO("labels", labels)
            .put("node", node)
            .putPOJO("nodeLabels", nodeLabels)
            .put("requestsPerSecond", requestsPerSecond)
            .put("errorRate", errorRate)
            .put("burstSeconds", burstSeconds)
            .put("burstShare", burstShare)
            .put("latencySeconds", latencySeconds)
            .put("cpu", cpu)
            .put("shared", shared);
    return List.of("Traffic set: " + send("PUT", "/traffic", Json.text(rule)));
  }
}
