package dev.slipway.reconciler.sync;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.reconciler.cluster.ApiFailure;
import dev.slipway.reconciler.cluster.KubeApi;
import dev.slipway.reconciler.cluster.ManagedFields;
import dev.slipway.reconciler.cluster.ObjectId;
import dev.slipway.reconciler.cluster.Owner;
import dev.slipway.reconciler.cluster.ResourceType;
import dev.slipway.reconciler.manifest.SyncAnnotations;
import dev.slipway.reconciler.plan.IgnoredFields;
import dev.slipway.reconciler.plan.Plan;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes single objects. */
final class ObjectWriter {
  private static final int TRIES = 5;

  /**
   * An object as it is to be.
   *
   * @param ignored pointers to the fields that keep their live value
   * @param adopting whether it is applied for the first time, and so may be another tool's work
   */
  record Wanted(ResourceType type, Plan.Item item, List<String> ignored, boolean adopting) {
    ObjectId id() {
      return item.id();
    }
  }

  private final KubeApi api;
  private final Owner owner;
  private final Runnable beforeDeleting;

  ObjectWriter(KubeApi api, Owner owner, Runnable beforeDeleting) {
    this.api = api;
    this.owner = owner;
    this.beforeDeleting = beforeDeleting;
  }

  Optional<ObjectNode> read(Wanted wanted) {
    return api.find(wanted.type().path(wanted.id()));
  }

  /** Applies the object, and makes it anew if it asks for that and there is no other way. */
  KubeApi.Applied apply(Wanted wanted) {
    try {
      return merge(wanted);
    } catch (ApiFailure failure) {
      if (failure.immutableFields().isEmpty()) {
        throw failure;
      }
      requireReplaceable(wanted, failure);
      return replace(wanted);
    }
  }

  /** What an apply would make of the live object. */
  ObjectNode dryRun(Wanted wanted, @Nullable ObjectNode live) {
    return api.apply(wanted.type(), wanted.id(), body(wanted, live), true).object();
  }

  /** Whether an apply would change a value. An edit that was undone by hand would not. */
  boolean differs(Wanted wanted) {
    return read(wanted)
        .flatMap(live -> tryDryRun(wanted, live).filter(result -> sameValues(result, live)))
        .isEmpty();
  }

  /** The live object, if nothing but its ignored fields has changed or changed hands. */
  Optional<ObjectNode> ifOnlyIgnoredChanged(Wanted wanted) {
    return read(wanted)
        .filter(
            live ->
                tryDryRun(wanted, live)
                    .filter(result -> sameValues(result, live))
                    .filter(
                        result -> ManagedFields.sameOwnershipBut(result, live, wanted.ignored()))
                    .isPresent());
  }

  /** Returns if the object may be deleted and made anew; otherwise it throws the reason why not. */
  void requireReplaceable(Wanted wanted, ApiFailure refusal) {
    ObjectNode body = body(wanted, null);
    ObjectId id = wanted.id();
    if (!SyncAnnotations.replaces(body, id.isFoundation() || id.isVolumeClaim())) {
      throw refusal.reworded(
          String.join(", ", refusal.immutableFields())
              + " cannot be changed. To have the object deleted and made anew, annotate it"
              + " slipway.dev/replace: \"true\"");
    }
    try {
      api.tryCreate(wanted.type(), id, body);
    } catch (ApiFailure failure) {
      // The server looks for the name last, so this answer means that all else is in order.
      if (!failure.conflict()) {
        throw failure;
      }
    }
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

  /**
   * One write, unless a person or a former tool has set fields, which an apply alone would leave.
   */
  private KubeApi.Applied merge(Wanted wanted) {
    Predicate<JsonNode> hasLeftovers =
        object -> ManagedFields.hasLeftovers(object, wanted.adopting());
    try {
      KubeApi.Applied applied = send(wanted);
      if (!hasLeftovers.test(applied.object())) {
        return applied;
      }
    } catch (ApiFailure failure) {
      // Ours and theirs may not fit together, as two ports of one name do not.
      if (!failure.invalid()
          || !failure.immutableFields().isEmpty()
          || read(wanted).filter(hasLeftovers).isEmpty()) {
        throw failure;
      }
    }
    untilNoConflict(
        () -> {
          ObjectNode patch =
              ManagedFields.takeOver(api.get(wanted.type().path(wanted.id())), wanted.adopting());
          api.mergePatch(wanted.type(), wanted.id(), patch);
          return patch;
        });
    return send(wanted);
  }

  private KubeApi.Applied send(Wanted wanted) {
    if (wanted.ignored().isEmpty()) {
      return api.apply(wanted.type(), wanted.id(), body(wanted, null), false);
    }
    return untilNoConflict(
        () -> {
          ObjectNode live = read(wanted).orElse(null);
          ObjectNode body = body(wanted, live);
          if (live != null) {
            // Or a value that changed since the read would be put back.
            body.withObjectProperty("metadata")
                .set("resourceVersion", live.at("/metadata/resourceVersion"));
          }
          return api.apply(wanted.type(), wanted.id(), body, false);
        });
  }

  private KubeApi.Applied replace(Wanted wanted) {
    ObjectNode old = read(wanted).orElse(null);
    if (old != null && !old.path("metadata").has("deletionTimestamp")) {
      beforeDeleting.run();
      api.delete(wanted.type(), wanted.id(), old.at("/metadata/uid").asText());
    }
    try {
      return new KubeApi.Applied(send(wanted).object(), old == null);
    } catch (ApiFailure failure) {
      throw failure.immutableFields().isEmpty()
          ? failure
          : ApiFailure.passing("it is being replaced, and its old self still has finalizers");
    }
  }

  private ObjectNode body(Wanted wanted, @Nullable ObjectNode live) {
    ObjectNode declared = Json.read(wanted.item().manifest().json(), ObjectNode.class);
    if (live != null) {
      IgnoredFields.keepLive(declared, live, wanted.ignored());
    }
    return owner.mark(declared, wanted.id(), wanted.item().manifest().digest());
  }

  private Optional<ObjectNode> tryDryRun(Wanted wanted, ObjectNode live) {
    try {
      return Optional.of(dryRun(wanted, live));
    } catch (ApiFailure failure) {
      if (failure.concernsWholeCluster()) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  private static <T> T untilNoConflict(Supplier<T> readAndWrite) {
    for (int tries = 1; ; tries++) {
      try {
        return readAndWrite.get();
      } catch (ApiFailure failure) {
        if (!failure.conflict() || tries == TRIES) {
          throw failure;
        }
      }
    }
  }

  private static boolean sameValues(ObjectNode result, ObjectNode live) {
    return !ManagedFields.addedByHand(result) && content(result).equals(content(live));
  }

  private static ObjectNode content(ObjectNode object) {
    ObjectNode copy = object.deepCopy();
    copy.withObjectProperty("metadata").remove(List.of("managedFields", "resourceVersion"));
    return copy.without("status");
  }
}
