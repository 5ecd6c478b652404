package dev.slipway.reconciler.plan;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.ApplicationSpec;
import dev.slipway.reconciler.cluster.ObjectId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The fields of an object whose live value stands, whatever the source says. */
public final class IgnoredFields {
  public static final String REPLICAS = "/spec/replicas";

  private static final Set<String> SCALABLE =
      Set.of("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController");

  private IgnoredFields() {}

  /** Whether an autoscaler could target it. Any custom kind may have a scale. */
  public static boolean mayBeScaled(ObjectId id) {
    return SCALABLE.contains(id.kind())
        || (id.group().contains(".") && !id.group().endsWith(".k8s.io"));
  }

  /** As JSON pointers. */
  public static List<String> of(
      ObjectId id, List<ApplicationSpec.IgnoreDifference> rules, boolean autoscaled) {
    if (rules.isEmpty() && !autoscaled) {
      return List.of();
    }
    return Stream.concat(
            autoscaled ? Stream.of(REPLICAS) : Stream.empty(),
            rules.stream()
                .filter(rule -> selects(rule, id))
                .flatMap(rule -> rule.jsonPointers().stream()))
        .distinct()
        .toList();
  }

  /** Puts the live values into what is about to be applied. Left out, they would be reset. */
  public static void keepLive(ObjectNode wanted, JsonNode live, List<String> pointers) {
    pointers.forEach(pointer -> keep(wanted, live, JsonPointer.compile(pointer)));
  }

  private static void keep(JsonNode wanted, JsonNode live, JsonPointer pointer) {
    boolean last = pointer.tail().matches();
    if (wanted instanceof ObjectNode object) {
      String name = pointer.getMatchingProperty();
      if (!last) {
        if (live.path(name).isObject() && !object.hasNonNull(name)) {
          object.putObject(name);
        }
        if (live.has(name)) {
          keep(object.path(name), live.get(name), pointer.tail());
        }
      } else if (live.has(name)) {
        object.set(name, live.get(name).deepCopy());
      } else {
        object.remove(name);
      }
    } else if (wanted instanceof ArrayNode list && list.has(pointer.getMatchingIndex())) {
      int index = pointer.getMatchingIndex();
      JsonNode counterpart = counterpart(list.get(index), index, live);
      if (counterpart.isMissingNode()) {
        return;
      }
      if (last) {
        list.set(index, counterpart.<JsonNode>deepCopy());
      } else {
        keep(list.get(index), counterpart, pointer.tail());
      }
    }
  }

  // By name where items have one, since a webhook may have put a container before ours.
  private static JsonNode counterpart(JsonNode item, int index, JsonNode liveList) {
    return item.has("name")
        ? liveList
            .valueStream()
            .filter(other -> other.path("name").equals(item.get("name")))
            .findFirst()
            .orElseGet(Json.mapper()::missingNode)
        : liveList.path(index);
  }

  private static boolean selects(ApplicationSpec.IgnoreDifference rule, ObjectId id) {
    return rule.kind().equals(id.kind())
        && (rule.group() == null || rule.group().equals(id.group()))
        && (rule.namespace() == null || rule.namespace().equals(id.namespace()))
        && (rule.name() == null || rule.name().equals(id.name()));
  }
}
