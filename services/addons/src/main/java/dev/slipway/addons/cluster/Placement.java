package dev.slipway.addons.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells a DaemonSet that is meant for none of the Nodes from one that has yet to reach them. */
final class Placement {
  private Placement() {}

  /** What a DaemonSet that runs on no Node waits for; empty if it is rightly on none. */
  static Optional<String> awaited(JsonNode daemonSet, List<? extends JsonNode> nodes) {
    if (nodes.isEmpty()) {
      return Optional.of("the cluster has no Node yet");
    }
    JsonNode pod = daemonSet.at("/spec/template/spec");
    // Affinity is not evaluated here, so with one the DaemonSet's controller is believed.
    boolean hasAffinity =
        pod.at("/affinity/nodeAffinity").has("requiredDuringSchedulingIgnoredDuringExecution");
    return !hasAffinity && nodes.stream().anyMatch(node -> meantFor(pod, node))
        ? Optional.of("it runs on no Node yet")
        : Optional.empty();
  }

  private static boolean meantFor(JsonNode pod, JsonNode node) {
    JsonNode labels = node.at("/metadata/labels");
    return pod.path("nodeSelector")
            .propertyStream()
            .allMatch(wanted -> wanted.getValue().equals(labels.get(wanted.getKey())))
        && node.at("/spec/taints")
            .valueStream()
            .allMatch(taint -> passing(taint) || tolerated(pod, taint));
  }

  // Kubernetes' own taints, such as not-ready, tell of a state and not of a Node's purpose.
  private static boolean passing(JsonNode taint) {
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
