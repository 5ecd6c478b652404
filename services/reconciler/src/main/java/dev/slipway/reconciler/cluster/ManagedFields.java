package dev.slipway.reconciler.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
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
      Set.of("kubectl-edit", "kubectl-patch", "kubectl-replace", "kubectl-set");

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
    entries(object).filter(ManagedFields::isEdit).forEach(entry -> merge(together, edited(entry)));
    return !together.equals(ours(object));
  }

  /**
   * A merge patch that makes those fields Slipway's. An apply leaves others' fields alone, but
   * removes those of its own that it no longer names.
   */
  public static ObjectNode takeOverEdits(JsonNode object) {
    ObjectNode patch = Json.object();
    ArrayNode kept =
        patch
            .putObject("metadata")
            .put("resourceVersion", object.at("/metadata/resourceVersion").asText())
            .putArray("managedFields");
    ObjectNode owned = ours(object).deepCopy();
    for (JsonNode entry : entries(object).toList()) {
      if (isEdit(entry)) {
        ObjectNode rest = entry.deepCopy();
        merge(owned, edited(entry));
        if (!rest.withObjectProperty(FIELDS).retain(METADATA).isEmpty()) {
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

  private static JsonNode edited(JsonNode entry) {
    return entry.path(FIELDS).<ObjectNode>deepCopy().without(METADATA);
  }

  private static void merge(ObjectNode into, JsonNode from) {
    from.forEachEntry((name, children) -> merge(into.withObjectProperty(name), children));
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
