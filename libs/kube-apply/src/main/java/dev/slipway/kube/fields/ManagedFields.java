package dev.slipway.kube.fields;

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
public record ManagedFields(FieldManager manager) {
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

  /** The names of the fields that Slipway owns, as a tree. */
  public JsonNode ours(JsonNode object) {
    List<JsonNode> sets =
        entries(object).filter(this::isOurs).map(entry -> entry.path(FIELDS)).toList();
    if (sets.size() == 1) {
      return sets.get(0);
    }
    ObjectNode all = Json.object();
    sets.forEach(set -> FieldSets.merge(all, set));
    return all;
  }

  public boolean owns(JsonNode object, JsonPointer field) {
    return FieldSets.contains(ours(object), object, field, true);
  }

  /** Whether a controller has set the field: no person, and no tool that applies manifests. */
  public boolean setByController(JsonNode object, JsonPointer field) {
    return setByController(object, field, false);
  }

  /** See {@link FieldSets#contains}. */
  boolean setByController(JsonNode object, JsonPointer field, boolean orItsList) {
    return !owns(object, field)
        && entries(object)
            .filter(entry -> isController(entry.path("manager").asText()))
            .anyMatch(entry -> FieldSets.contains(entry.path(FIELDS), object, field, orItsList));
  }

  /** Whether {@code replicas} was last set by an autoscaler that makes no HPA. */
  public boolean scaledByAutoscaler(JsonNode object) {
    return entries(object)
        .anyMatch(
            entry ->
                entry.path("subresource").asText().equals("scale")
                    && entry.path("manager").asText().contains("autoscaler"));
  }

  /**
   * Whether a person has set fields with kubectl. Labels, annotations and finalizers do not count.
   */
  public boolean editedByHand(JsonNode object) {
    return removesLeftovers(object) && entries(object).anyMatch(this::isEdit);
  }

  /** Whether any of those fields is one that Slipway does not own as well. */
  public boolean addedByHand(JsonNode object) {
    ObjectNode together = ours(object).deepCopy();
    entries(object).filter(this::isEdit).forEach(entry -> FieldSets.merge(together, edited(entry)));
    return removesLeftovers(object) && !together.equals(ours(object));
  }

  /**
   * Whether it has leftovers: fields that an apply would not remove, and that a person set or, on
   * adoption, a former tool.
   */
  public boolean hasLeftovers(JsonNode object, boolean adopting) {
    return removesLeftovers(object)
        && entries(object).anyMatch(entry -> !leftovers(entry, adopting).isEmpty());
  }

  /** A copy without the leftovers that nobody else owns as well. */
  public ObjectNode withoutLeftovers(ObjectNode object, boolean adopting) {
    ObjectNode leaving = Json.object();
    ObjectNode staying = Json.object();
    for (JsonNode entry : entries(object).toList()) {
      ObjectNode taken = leftovers(entry, adopting);
      FieldSets.merge(leaving, taken);
      if (taken.isEmpty()) {
        FieldSets.merge(staying, entry.path(FIELDS));
      }
    }
    ObjectNode copy = object.deepCopy();
    FieldSets.prune(copy, leaving, staying);
    return copy;
  }

  /** Whether some fields count as ours, while the API server has them under another name. */
  public boolean hasInherited(JsonNode object) {
    return entries(object).anyMatch(this::isInherited);
  }

  /** Whether Slipway owns the same fields of both, apart from these. */
  public boolean sameOwnershipBut(JsonNode one, JsonNode other, List<String> pointers) {
    return oursWithout(one, pointers).equals(oursWithout(other, pointers));
  }

  /** The managers that an apply took fields from. */
  public List<String> dispossessed(JsonNode before, JsonNode after) {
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
  public ObjectNode takeOver(JsonNode object, boolean adopting) {
    ObjectNode patch = Json.object();
    ArrayNode kept =
        patch
            .putObject("metadata")
            .put("resourceVersion", object.at("/metadata/resourceVersion").asText())
            .putArray("managedFields");
    ObjectNode owned = ours(object).deepCopy();
    for (JsonNode entry : entries(object).toList()) {
      ObjectNode taken = removesLeftovers(object) ? leftovers(entry, adopting) : Json.object();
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
        .put("manager", manager.id())
        .put("operation", "Apply")
        .put("apiVersion", object.path("apiVersion").asText())
        .put("fieldsType", "FieldsV1")
        .set(FIELDS, owned);
    return patch;
  }

  /** Finalizers and owner references stay with whoever set them. */
  private ObjectNode leftovers(JsonNode entry, boolean adopting) {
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

  private ObjectNode edited(JsonNode entry) {
    return entry.path(FIELDS).<ObjectNode>deepCopy().without(METADATA);
  }

  private JsonNode oursWithout(JsonNode object, List<String> pointers) {
    JsonNode fields = ours(object).deepCopy();
    pointers.forEach(pointer -> FieldSets.remove(fields, object, JsonPointer.compile(pointer)));
    return fields;
  }

  /** Helm never removes what others have added, so an add-on does not either. */
  private boolean removesLeftovers(JsonNode object) {
    return manager == FieldManager.APPLICATION && !SyncOption.MERGE.isIn(object);
  }

  private static boolean isController(String name) {
    return !name.startsWith("kubectl")
        && !PREDECESSORS.contains(name)
        && Stream.of(FieldManager.values()).noneMatch(own -> own.id().equals(name));
  }

  // The operation does not matter, because Helm 3 wrote by update, and its releases still do.
  private boolean isOurs(JsonNode entry) {
    return (entry.path("manager").asText().equals(manager.id()) && !entry.has("subresource"))
        || isInherited(entry);
  }

  /** Flux runs Helm under another name. */
  private boolean isInherited(JsonNode entry) {
    return manager == FieldManager.HELM
        && entry.path("manager").asText().equals("helm-controller")
        && !entry.has("subresource");
  }

  private boolean isEdit(JsonNode entry) {
    return EDITORS.contains(entry.path("manager").asText())
        && !entry.has("subresource")
        && entry.path(FIELDS).propertyStream().anyMatch(field -> !field.getKey().equals(METADATA));
  }

  private Stream<JsonNode> entries(JsonNode object) {
    return object.path("metadata").path("managedFields").valueStream();
  }
}
