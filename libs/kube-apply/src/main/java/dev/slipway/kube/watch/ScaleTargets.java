package dev.slipway.kube.watch;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ObjectId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The target of each HorizontalPodAutoscaler of a cluster. The lock of its watch guards it. */
public final class ScaleTargets {
  private final Map<ObjectId, ObjectId> byAutoscaler = new HashMap<>();
  private @Nullable Set<ObjectId> targets;

  boolean contains(ObjectId workload) {
    if (targets == null) {
      targets = new HashSet<>(byAutoscaler.values());
    }
    return targets.contains(workload);
  }

  /** Returns whether that changed anything. */
  boolean update(ObjectId id, JsonNode autoscaler, boolean gone) {
    ObjectId target = targetOf(autoscaler);
    boolean changed =
        gone ? byAutoscaler.remove(id) != null : !target.equals(byAutoscaler.put(id, target));
    if (changed) {
      targets = null;
    }
    return changed;
  }

  static ObjectId targetOf(JsonNode autoscaler) {
    return targetOf(autoscaler, autoscaler.at("/metadata/namespace").asText());
  }

  public static ObjectId targetOf(JsonNode autoscaler, String namespace) {
    JsonNode ref = autoscaler.at("/spec/scaleTargetRef");
    return new ObjectId(
        ObjectId.groupOf(ref.path("apiVersion").asText()),
        ref.path("kind").asText(),
        namespace,
        ref.path("name").asText());
  }
}
