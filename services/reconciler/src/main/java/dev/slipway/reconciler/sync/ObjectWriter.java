package dev.slipway.reconciler.sync;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.reconciler.cluster.ApiFailure;
import dev.slipway.reconciler.cluster.KubeApi;
import dev.slipway.reconciler.cluster.ManagedFields;
import dev.slipway.reconciler.cluster.ObjectId;
import dev.slipway.reconciler.cluster.Owner;
import dev.slipway.reconciler.cluster.ResourceType;
import dev.slipway.reconciler.plan.Plan;
import java.util.List;
import java.util.Optional;

/** Writes single objects. */
final class ObjectWriter {
  private static final int TAKE_OVER_TRIES = 3;

  private final KubeApi api;
  private final Owner owner;

  ObjectWriter(KubeApi api, Owner owner) {
    this.api = api;
    this.owner = owner;
  }

  /** One write, unless a person has added fields by hand, which an apply alone would leave. */
  KubeApi.Applied apply(ResourceType type, Plan.Item item, boolean editedByHand) {
    ObjectNode wanted = owner.marked(item.manifest(), item.id());
    try {
      KubeApi.Applied applied = api.apply(type, item.id(), wanted, false);
      if (!ManagedFields.editedByHand(applied.object())) {
        return applied;
      }
    } catch (ApiFailure failure) {
      // Ours and theirs may not fit together, as two ports of one name do not.
      if (!editedByHand || !failure.invalid()) {
        throw failure;
      }
    }
    takeOverEdits(type, item.id());
    return api.apply(type, item.id(), wanted, false);
  }

  /** Whether an apply would change a value. An edit that was undone by hand would not. */
  boolean differs(ResourceType type, Plan.Item item) {
    Optional<ObjectNode> live = api.find(type.path(item.id()));
    if (live.isEmpty()) {
      return true;
    }
    ObjectNode wanted = owner.marked(item.manifest(), item.id());
    ObjectNode result;
    try {
      result = api.apply(type, item.id(), wanted, true).object();
    } catch (ApiFailure failure) {
      if (failure.concernsWholeCluster()) {
        throw failure;
      }
      return true;
    }
    return ManagedFields.addedByHand(result) || !content(result).equals(content(live.get()));
  }

  /** It gets no mark and enters no inventory, so nothing ever deletes it. */
  void ensureNamespace(ObjectId namespace) {
    try {
      if (api.find(ResourceType.NAMESPACE.path(namespace)).isEmpty()) {
        ObjectNode object = Json.object().put("apiVersion", "v1").put("kind", "Namespace");
        object.putObject("metadata").put("name", namespace.name());
        api.create(ResourceType.NAMESPACE, object);
      }
    } catch (ApiFailure failure) {
      // If it is still missing, each object that needs it fails and says so.
      if (failure.concernsWholeCluster()) {
        throw failure;
      }
    }
  }

  private void takeOverEdits(ResourceType type, ObjectId id) {
    for (int tries = 1; ; tries++) {
      try {
        api.mergePatch(type, id, ManagedFields.takeOverEdits(api.get(type.path(id))));
        return;
      } catch (ApiFailure failure) {
        if (!failure.conflict() || tries == TAKE_OVER_TRIES) {
          throw failure;
        }
      }
    }
  }

  private static ObjectNode content(ObjectNode object) {
    object.withObjectProperty("metadata").remove(List.of("managedFields", "resourceVersion"));
    return object.without("status");
  }
}
