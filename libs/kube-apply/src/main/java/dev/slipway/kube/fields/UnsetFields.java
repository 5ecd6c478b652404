package dev.slipway.kube.fields;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Handles the fields that a manifest leaves to others: those that it declares empty for a
 * controller to fill, and a workload's {@code replicas}. A plain apply would empty the former, and
 * would scale a workload to one Pod when its manifest stops giving a number.
 */
public final class UnsetFields {
  private static final JsonPointer REPLICAS = JsonPointer.compile(IgnoredFields.REPLICAS);

  /** The second is a line break in base64, for fields such as {@code caBundle} that must be set. */
  private static final Set<String> BLANK = Set.of("", "Cg==");

  private UnsetFields() {}

  /** Whether {@link #yieldTo} could change the manifest, so that the live object must be read. */
  public static boolean anyIn(ObjectId id, JsonNode manifest) {
    return IgnoredFields.mayBeScaled(id) || !empty(manifest).isEmpty();
  }

  /**
   * Fits a manifest to its live object.
   *
   * @return pointers to the fields that it leaves to others
   */
  public static List<String> yieldTo(JsonNode live, ObjectNode manifest, ManagedFields fields) {
    List<String> left = new ArrayList<>(dropFilled(live, manifest, fields));
    for (JsonPointer field : empty(manifest)) {
      JsonPointer there = FieldPointers.counterpart(manifest, field, live);
      // In a list that is replaced as a whole, leaving the field out would still erase it.
      if (!live.at(there).isMissingNode()
          && !live.at(there).equals(manifest.at(field))
          && fields.setByController(live, there, true)) {
        FieldPointers.set(manifest, field, live.at(there));
        left.add(there.toString());
      }
    }
    if (live.at(REPLICAS).isNumber()
        && IgnoredFields.mayBeScaled(ObjectId.of(live))
        && (!manifest.at(REPLICAS).isNumber() || fields.scaledByAutoscaler(live))) {
      FieldPointers.set(
          manifest,
          REPLICAS,
          fields.owns(live, REPLICAS) ? live.at(REPLICAS) : MissingNode.getInstance());
      left.add(IgnoredFields.REPLICAS);
    }
    return left;
  }

  /** Takes the empty fields that a controller has filled out of a manifest, and points to them. */
  public static List<String> dropFilled(JsonNode live, ObjectNode manifest, ManagedFields fields) {
    List<String> dropped = new ArrayList<>();
    for (JsonPointer field : empty(manifest)) {
      JsonPointer there = FieldPointers.counterpart(manifest, field, live);
      if (manifest.at(field.head()).isObject()
          && !live.at(there).isMissingNode()
          && fields.setByController(live, there)) {
        FieldPointers.set(manifest, field, MissingNode.getInstance());
        dropped.add(there.toString());
      }
    }
    return dropped;
  }

  /** In a policy or a role, an empty list deliberately allows nothing. */
  private static boolean deniesByEmptiness(JsonNode manifest) {
    ObjectId id = ObjectId.of(manifest);
    return id.kind().endsWith("NetworkPolicy")
        || (id.group().equals("rbac.authorization.k8s.io") && !manifest.has("aggregationRule"));
  }

  private static List<JsonPointer> empty(JsonNode manifest) {
    if (deniesByEmptiness(manifest)) {
      return List.of();
    }
    return FieldPointers.leaves(
            manifest,
            value -> value.isContainerNode() || value.isNull() || BLANK.contains(value.asText()))
        .stream()
        .filter(field -> !field.toString().endsWith("/creationTimestamp"))
        .toList();
  }
}
