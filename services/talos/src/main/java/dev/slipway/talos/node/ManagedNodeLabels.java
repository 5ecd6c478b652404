package dev.slipway.talos.node;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.talos.status.KubernetesCalls;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The labels and annotations that Slipway keeps on a Node. They go through the Kubernetes API,
 * since a kubelet may not give itself labels such as {@code node-role.kubernetes.io/…}. The Node
 * lists their keys, so that one that is no longer wanted goes, and no other does.
 */
public record ManagedNodeLabels(Map<String, String> labels, Map<String, String> annotations) {
  private static final String OWNED_LABELS = "slipway.dev/owned-labels";
  private static final String OWNED_ANNOTATIONS = "slipway.dev/owned-annotations";

  public void applyTo(KubernetesClient client, Node node, ResultRecorder recorder) {
    Map<String, String> present = node.getMetadata().getAnnotations();
    Map<String, String> withKeys = new TreeMap<>(annotations);
    withKeys.put(OWNED_LABELS, String.join(",", new TreeSet<>(labels.keySet())));
    withKeys.put(OWNED_ANNOTATIONS, String.join(",", new TreeSet<>(annotations.keySet())));
    ObjectNode newLabels =
        changes(node.getMetadata().getLabels(), present.getOrDefault(OWNED_LABELS, ""), labels);
    ObjectNode newAnnotations =
        changes(present, present.getOrDefault(OWNED_ANNOTATIONS, ""), withKeys);
    if (newLabels.isEmpty() && newAnnotations.isEmpty()) {
      return;
    }
    ObjectNode patch = Json.object();
    patch
        .putObject("metadata")
        .<ObjectNode>set("labels", newLabels)
        .set("annotations", newAnnotations);
    String name = node.getMetadata().getName();
    KubernetesCalls.apply(
        recorder,
        NodeDrain.item(name),
        () -> {
          client
              .nodes()
              .withName(name)
              .patch(PatchContext.of(PatchType.JSON_MERGE), Json.text(patch));
          return Outcome.Change.UPDATED;
        });
  }

  private static ObjectNode changes(
      Map<String, String> present, String owned, Map<String, String> wanted) {
    ObjectNode changes = Json.object();
    for (String key : owned.split(",", -1)) {
      if (present.containsKey(key) && !wanted.containsKey(key)) {
        changes.putNull(key);
      }
    }
    wanted.forEach(
        (key, value) -> {
          if (!value.equals(present.get(key))) {
            changes.put(key, value);
          }
        });
    return changes;
  }
}
