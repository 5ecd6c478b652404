package dev.slipway.reconciler.cluster;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the API server's record of who set which field. Whoever changes or removes a field takes it
 * from its former owner, so drift shows as a change in the set that Slipway owns. No value is
 * compared, and so defaults, other spellings of a quantity and webhooks cannot look like drift.
 */
public final class ManagedFields {
  static final String MANAGER = "slipway-reconciler";
  private static final String FIELDS = "fieldsV1";
  private static final String METADATA = "f:metadata";
  private static final Set<String> EDITORS =
      Set.of(
          "kubectl-edit",
          "kubectl-patch",
          "kubectl-replace",
          "kubectl-set",
          "kubectl-client-side-apply");

  /** The tools whose work an Application carries on when it adopts an object. */
  private static final Set<String> PREDECESSORS =
      Set.of(
          "kubectl",
          "kubectl-client-side-apply",
          "kubectl-last-applied",
          "argocd-controller",
          "argocd-application-controller",
          "kustomize-controller",
          "helm-controller");

  private ManagedFields() {}

  /** The names of the fields that Slipway owns, as a tree. */
  static JsonNode ours(JsonNode object) {
    return entries(object)
        .filter(ManagedFields::isOurs)
        .map(entry -> entry.path(FIELDS))
        .findFirst()
        .orElseGet(Json::object);
  }

  /** Whether a person has set fields with kubectl. Labels, annotations and finalizers are free. */
  public static boolean editedByHand(JsonNode object) {
    return entries(object).anyMatch(ManagedFields::isEdit);
  }

  /** Whether any of those fields is one that Slipway does not own as well. */
  public static boolean addedByHand(JsonNode object) {
    ObjectNode together = ours(object).deepCopy();
    entries(object)
        .filter(ManagedFields::isEdit)
        .forEach(entry -> FieldSets.merge(together, edited(entry)));
    return !together.equals(ours(object));
  }

  /** Whether an apply would leave fields that a person set, or, on adoption, a former tool. */
  public static boolean hasLeftovers(JsonNode object, boolean adopting) {
    return entries(object).anyMatch(entry -> !leftovers(entry, adopting).isEmpty());
  }

  /** Those of the leftovers that Slipway does not own as well. */
  public static List<String> namesOfLeftovers(JsonNode object, boolean adopting) {
    return entries(object)
        .flatMap(entry -> FieldSets.missingFrom(ours(object), leftovers(entry, adopting), ""))
        .distinct()
        .sorted()
        .toList();
  }

  /** Whether Slipway owns the same fields of both, apart from these. */
  public static boolean sameOwnershipBut(JsonNode one, JsonNode other, List<String> pointers) {
    return oursWithout(one, pointers).equals(oursWithout(other, pointers));
  }

  /** The managers that an apply took fields from. */
  public static List<String> dispossessed(JsonNode before, JsonNode after) {
    return entries(before)
        .filter(entry -> !isOurs(entry))
        .filter(
            entry ->
                entries(after)
                    .noneMatch(
                        kept ->
                            kept.path("manager").equals(entry.path("manager"))
                                && FieldSets.covers(kept.path(FIELDS), entry.path(FIELDS))))
        .map(entry -> entry.path("manager").asText())
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * A merge patch that makes the leftovers Slipway's. An apply leaves others' fields alone, but
   * removes those of its own that it no longer names.
   */
  public static ObjectNode takeOver(JsonNode object, boolean adopting) {
    ObjectNode patch = Json.object();
    ArrayNode kept =
        patch
            .putObject("metadata")
            .put("resourceVersion", object.at("/metadata/resourceVersion").asText())
            .putArray("managedFields");
    ObjectNode owned = ours(object).deepCopy();
    for (JsonNode entry : entries(object).toList()) {
      ObjectNode taken = leftovers(entry, adopting);
      if (!taken.isEmpty()) {
        FieldSets.merge(owned, taken);
        ObjectNode rest = entry.deepCopy();
        ObjectNode metadata =
            rest.withObjectProperty(FIELDS).retain(METADATA).withObjectProperty(METADATA);
        taken.path(METADATA).fieldNames().forEachRemaining(metadata::remove);
        if (!metadata.isEmpty()) {
          kept.add(rest);
        }
      } else if (!isOurs(entry)) {
        kept.add(entry);
      }
    }
    kept.addObject()
        .put("manager", MANAGER)
        .put("operation", "Apply")
        .put("apiVersion", object.path("apiVersion").asText())
        .put("fieldsType", "FieldsV1")
        .set(FIELDS, owned);
    return patch;
  }

  /** Finalizers and owner references stay with whoever set them. */
  private static ObjectNode leftovers(JsonNode entry, boolean adopting) {
    if (!adopting
        || entry.has("subresource")
        || !PREDECESSORS.contains(entry.path("manager").asText())) {
      return isEdit(entry) ? edited(entry) : Json.object();
    }
    ObjectNode fields = entry.path(FIELDS).deepCopy();
    if (fields.withObjectProperty(METADATA).retain("f:labels", "f:annotations").isEmpty()) {
      fields.remove(METADATA);
    }
    return fields;
  }

  private static ObjectNode edited(JsonNode entry) {
    return entry.path(FIELDS).<ObjectNode>deepCopy().without(METADATA);
  }

  private static JsonNode oursWithout(JsonNode object, List<String> pointers) {
    JsonNode fields = ours(object).deepCopy();
    pointers.forEach(pointer -> FieldSets.remove(fields, object, JsonPointer.compile(pointer)));
    return fields;
  }

  private static boolean isOurs(JsonNode entry) {
    return entry.path("manager").asText().equals(MANAGER)
        && entry.path("operation").asText().equals("Apply")
        && !entry.has("subresource");
  }

  private static boolean isEdit(JsonNode entry) {
    return EDITORS.contains(entry.path("manager").asText())
        && !entry.has("subresource")
        && entry.path(FIELDS).propertyStream().anyMatch(field -> !field.getKey().equals(METADATA));
  }

  private static Stream<JsonNode> entries(JsonNode object) {
    return object.path("metadata").path("managedFields").valueStream();
  }
}
