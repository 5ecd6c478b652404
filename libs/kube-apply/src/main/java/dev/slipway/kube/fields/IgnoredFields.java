package dev.slipway.kube.fields;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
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
    return SCALABLE.contains(id.kind()) || id.isCustom();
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

  /** Copies the live values into the manifest. If it left them out, the apply would reset them. */
  public static void keepLive(ObjectNode wanted, JsonNode live, List<String> pointers) {
    for (String pointer : pointers) {
      JsonPointer field = JsonPointer.compile(pointer);
      JsonPointer there = FieldPointers.counterpart(wanted, field, live);
      if (live.at(there.head()).isObject()) {
        addParents(wanted, field.head());
      }
      // A parent or an item that the live object lacks is new, and gets the source's value.
      if (!live.at(wanted.at(field.head()).isArray() ? there : there.head()).isMissingNode()) {
        FieldPointers.set(wanted, field, live.at(there));
      }
    }
  }

  private static void addParents(ObjectNode object, JsonPointer map) {
    if (!map.matches() && (object.at(map).isMissingNode() || object.at(map).isNull())) {
      addParents(object, map.head());
      FieldPointers.set(object, map, Json.object());
    }
  }

  private static boolean selects(ApplicationSpec.IgnoreDifference rule, ObjectId id) {
    return rule.kind().equals(id.kind())
        && (rule.group() == null || rule.group().equals(id.group()))
        && (rule.namespace() == null || rule.namespace().equals(id.namespace()))
        && (rule.name() == null || rule.name().equals(id.name()));
  }
}
