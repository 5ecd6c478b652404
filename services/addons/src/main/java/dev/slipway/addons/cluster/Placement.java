package dev.slipway.addons.cluster;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells a DaemonSet that is meant for none of the Nodes from one that has yet to reach them. */
final class Placement {
  private Placement() {}

  /** What a DaemonSet that runs on no Node waits for; empty if it is rightly on none. */
  static Optional<String> awaited(JsonNode daemonSet, List<Node> nodes) {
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

  private static boolean meantFor(JsonNode pod, Node node) {
    Map<String, String> labels = node.getMetadata().getLabels();
    return pod.path("nodeSelector").properties().stream()
            .allMatch(wanted -> wanted.getValue().asText().equals(labels.get(wanted.getKey())))
        && node.getSpec().getTaints().stream()
            .allMatch(taint -> passing(taint) || tolerated(pod, taint));
  }

  // Kubernetes' own taints, such as not-ready, tell of a state and not of a Node's purpose.
  private static boolean passing(Taint taint) {
    return taint.getKey().startsWith("node.kubernetes.io/")
        || "PreferNoSchedule".equals(taint.getEffect());
  }

  private static boolean tolerated(JsonNode pod, Taint taint) {
    return pod.path("tolerations")
        .valueStream()
        .anyMatch(
            toleration ->
                List.of("", taint.getKey()).contains(toleration.path("key").asText())
                    && List.of("", taint.getEffect()).contains(toleration.path("effect").asText())
                    && (toleration.path("operator").asText().equals("Exists")
                        || toleration
                            .path("value")
                            .asText()
                            .equals(requireNonNullElse(taint.getValue(), ""))));
  }
}
