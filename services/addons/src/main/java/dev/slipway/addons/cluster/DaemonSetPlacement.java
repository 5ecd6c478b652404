package dev.slipway.addons.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides whether a DaemonSet without Pods is healthy because it targets no Node, or has yet to
 * start.
 */
final class DaemonSetPlacement {
  private DaemonSetPlacement() {}

  /** What a DaemonSet without Pods waits for; empty if it rightly has none. */
  static Optional<String> awaited(JsonNode daemonSet, List<? extends JsonNode> nodes) {
    if (nodes.isEmpty()) {
      return Optional.of("the cluster has no Node yet");
    }
    JsonNode pod = daemonSet.at("/spec/template/spec");
    // Node affinity is not evaluated here. If there is one, the DaemonSet's own status is trusted.
    boolean hasAffinity =
        pod.at("/affinity/nodeAffinity").has("requiredDuringSchedulingIgnoredDuringExecution");
    return !hasAffinity && nodes.stream().anyMatch(node -> targets(pod, node))
        ? Optional.of("it runs on no Node yet")
        : Optional.empty();
  }

  private static boolean targets(JsonNode pod, JsonNode node) {
    JsonNode labels = node.at("/metadata/labels");
    return pod.path("nodeSelector")
            .propertyStream()
            .allMatch(wanted -> wanted.getValue().equals(labels.get(wanted.getKey())))
        && node.at("/spec/taints")
            .valueStream()
            .allMatch(taint -> isTemporary(taint) || tolerated(pod, taint));
  }

  // Kubernetes' own taints, such as not-ready, are temporary, and do not reserve a Node.
  private static boolean isTemporary(JsonNode taint) {
    return taint.path("key").asText().startsWith("node.kubernetes.io/")
        || taint.path("effect").asText().equals("PreferNoSchedule");
  }

  private static boolean tolerated(JsonNode pod, JsonNode taint) {
    return pod.path("tolerations")
        .valueStream()
        .anyMatch(
            toleration ->
                Stream.of("key", "effect")
                        .allMatch(
                            field ->
                                List.of("", taint.path(field).asText())
                                    .contains(toleration.path(field).asText()))
                    && (toleration.path("operator").asText().equals("Exists")
                        || toleration.path("value").asText().equals(taint.path("value").asText())));
  }
}
