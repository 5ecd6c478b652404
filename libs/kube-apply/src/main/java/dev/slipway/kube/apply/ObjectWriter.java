package dev.slipway.kube.apply;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.kube.fields.ManagedFields;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.fields.UnsetFields;
import dev.slipway.model.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Applies single objects, and leaves alone the fields that other managers own. */
public final class ObjectWriter {
  private static final int TRIES = 5;

  /**
   * A resourceVersion that makes an apply create-only, which saves a read before each creation. The
   * API server ignores the version on create, and no existing object has this one.
   */
  private static final String ONLY_IF_ABSENT = "1";

  private final KubeApi api;
  private final FieldManager manager;
  private final ManagedFields fields;

  public ObjectWriter(KubeApi api, FieldManager manager) {
    this.api = api;
    this.manager = manager;
    this.fields = manager.fields();
  }

  /** Thrown in place of a write to an object that asks not to be changed. */
  public static final class LeftAlone extends RuntimeException {
    private final transient ObjectNode live;

    private LeftAlone(ObjectNode live) {
      this.live = live;
    }

    public ObjectNode live() {
      return live;
    }
  }

  public static boolean leavesAlone(Set<SyncOption> declared, Set<SyncOption> live) {
    return declared.contains(SyncOption.CREATE_ONLY) || live.contains(SyncOption.SKIP);
  }

  public Optional<ObjectNode> read(DesiredObject wanted) {
    return api.find(wanted.type().path(wanted.id()));
  }

  /**
   * Applies the object. That is one write, unless other managers' fields must first be taken over
   * or reset.
   */
  public KubeApi.Applied apply(DesiredObject wanted) {
    try {
      KubeApi.Applied applied = send(wanted);
      if (!fields.hasLeftovers(applied.object(), wanted.adopting())) {
        return applied;
      }
    } catch (ApiFailure failure) {
      if (!mayBeFieldClash(failure)) {
        throw failure;
      }
      // Our fields may clash with another manager's, as two ports with one name do.
      if (read(wanted).filter(live -> fields.hasLeftovers(live, wanted.adopting())).isPresent()) {
        takeOver(wanted);
      }
      makeRoom(wanted);
      return send(wanted);
    }
    takeOver(wanted);
    return send(wanted);
  }

  /**
   * Runs a write that heals drift. If that keeps happening, it records which managers lost fields.
   */
  public KubeApi.Applied heal(
      DesiredObject wanted, HealBackoff backoff, Supplier<KubeApi.Applied> write) {
    Optional<ObjectNode> before =
        backoff.suspected(wanted.id(), Instant.now()) ? read(wanted) : Optional.empty();
    KubeApi.Applied applied = write.get();
    backoff.healed(
        wanted.id(),
        before.map(old -> fields.dispossessed(old, applied.object())).orElse(List.of()),
        Instant.now());
    return applied;
  }

  /**
   * Resets the live fields that a valid manifest cannot be merged with, such as the default {@code
   * rollingUpdate} of a Deployment that is to have {@code Recreate}. Mostly there are none.
   */
  public void makeRoom(DesiredObject wanted) {
    for (int i = 0; i < TRIES; i++) {
      boolean changed =
          untilNoConflict(
              () -> {
                ObjectNode reset = read(wanted).flatMap(live -> roomFor(wanted, live)).orElse(null);
                if (reset != null) {
                  api.update(wanted.type(), wanted.id(), reset, manager.id(), false);
                }
                return reset != null;
              });
      if (!changed) {
        return;
      }
      // The update counts as a second manager, whose fields no later apply could remove.
      takeOver(wanted);
    }
  }

  /**
   * The live object with the fields of {@link #makeRoom} reset; empty if none clashes, or no reset
   * helps.
   */
  public Optional<ObjectNode> roomFor(DesiredObject wanted, ObjectNode live) {
    try {
      dryRun(wanted, live);
      return Optional.empty();
    } catch (ApiFailure refusal) {
      if (!mayBeFieldClash(refusal) || !attempt(() -> requireValid(wanted)).isPresent()) {
        return Optional.empty();
      }
      return FieldResets.smallestFirst(live, body(wanted, live).object(), refusal.refusedFields())
          .filter(
              reset ->
                  attempt(() -> api.update(wanted.type(), wanted.id(), reset, manager.id(), true))
                      .filter(result -> !content(result).equals(content(live)))
                      .isPresent())
          .findFirst();
    }
  }

  /** What an apply would make of the live object. */
  public ObjectNode dryRun(DesiredObject wanted, @Nullable ObjectNode live) {
    return apply(wanted, body(wanted, live).object(), true).object();
  }

  /**
   * The result of a {@link #dryRun} once its leftovers are gone, and the server has put defaults
   * back.
   */
  public ObjectNode withoutLeftovers(DesiredObject wanted, ObjectNode result) {
    if (!fields.hasLeftovers(result, wanted.adopting())) {
      return result;
    }
    ObjectNode pruned = fields.withoutLeftovers(result, wanted.adopting());
    return attempt(() -> api.update(wanted.type(), wanted.id(), pruned, manager.id(), true))
        .orElse(pruned);
  }

  /** Takes the fields that Flux has applied, or the next apply could not remove any of them. */
  public void inherit(DesiredObject wanted) {
    if (read(wanted).filter(fields::hasInherited).isPresent()) {
      takeOver(wanted);
    }
  }

  /** Whether an apply would change a value. An edit that was undone by hand would not. */
  public boolean differs(DesiredObject wanted, ObjectNode live) {
    return differsIfKnown(wanted, live).orElse(true);
  }

  /** Empty if the cluster refuses to say, as while a webhook is down. */
  public Optional<Boolean> differsIfKnown(DesiredObject wanted, ObjectNode live) {
    return attempt(() -> dryRun(wanted, live)).map(result -> !sameValues(result, live));
  }

  /** The live object, if its values and ownership differ only in fields that others may set. */
  public Optional<ObjectNode> ifOnlyOthersFieldsChanged(DesiredObject wanted) {
    return read(wanted)
        .filter(
            live -> {
              Body body = body(wanted, live);
              return !body.leftToOthers().isEmpty()
                  && attempt(() -> apply(wanted, body.object(), true).object())
                      .filter(result -> sameValues(result, live))
                      .filter(result -> fields.sameOwnershipBut(result, live, body.leftToOthers()))
                      .isPresent();
            });
  }

  /** Throws, with the reason, unless the object may be deleted and recreated. */
  public void requireReplaceable(DesiredObject wanted, ObjectNode live, ApiFailure refusal) {
    Set<SyncOption> options = new HashSet<>(SyncOption.of(wanted.manifest()));
    boolean asked = options.contains(SyncOption.REPLACE);
    options.addAll(SyncOption.of(live));
    if (!asked && (!options.contains(SyncOption.FORCE) || options.contains(SyncOption.KEEP))) {
      throw refusal.reworded(
          String.join(", ", refusal.immutableFields())
              + " cannot be changed. To have the object deleted and made anew, annotate it"
              + " slipway.dev/replace: \"true\"");
    }
    requireValid(wanted);
  }

  /** Deletes the live object, and makes it anew. */
  public KubeApi.Applied replace(DesiredObject wanted, ObjectNode live) {
    if (!live.path("metadata").has("deletionTimestamp")) {
      api.delete(wanted.type(), wanted.id(), live.at("/metadata/uid").asText());
    }
    try {
      return new KubeApi.Applied(send(wanted).object(), false);
    } catch (ApiFailure failure) {
      throw failure.immutableFields().isEmpty()
          ? failure
          : ApiFailure.passing("it is being replaced, and its old self still has finalizers");
    }
  }

  /**
   * Creates the namespace if it is missing, and returns whether it is there. It is not marked or
   * tracked, so it is never pruned.
   */
  public boolean ensureNamespace(String name) {
    return attempt(
            () -> {
              ObjectNode object = Json.object().put("apiVersion", "v1").put("kind", "Namespace");
              object.putObject("metadata").put("name", name);
              if (api.find(ResourceType.NAMESPACE.path(ObjectId.of(object))).isEmpty()) {
                api.create(ResourceType.NAMESPACE, object);
              }
              return object;
            })
        .isPresent();
  }

  private ObjectNode requireValid(DesiredObject wanted) {
    ObjectNode manifest = wanted.manifest();
    try {
      api.tryCreate(wanted.type(), wanted.id(), manifest);
    } catch (ApiFailure failure) {
      // The server checks the name last, so a conflict means that the rest is valid. A port or
      // address that is "already allocated" is the live object's own.
      if (!failure.conflict() && !failure.message().contains("already allocated")) {
        throw failure;
      }
    }
    return manifest;
  }

  private void takeOver(DesiredObject wanted) {
    untilNoConflict(
        () -> {
          ObjectNode patch =
              fields.takeOver(api.get(wanted.type().path(wanted.id())), wanted.adopting());
          api.mergePatch(wanted.type(), wanted.id(), patch);
          return patch;
        });
  }

  private KubeApi.Applied send(DesiredObject wanted) {
    ObjectNode manifest = wanted.manifest();
    if (!wanted.seen()) {
      try {
        manifest.withObjectProperty("metadata").put("resourceVersion", ONLY_IF_ABSENT);
        return apply(wanted, manifest, false);
      } catch (ApiFailure failure) {
        if (!failure.conflict()) {
          throw failure;
        }
      }
    } else if (wanted.ignored().isEmpty() && !UnsetFields.anyIn(wanted.id(), manifest)) {
      return apply(wanted, manifest, false);
    }
    return untilNoConflict(
        () -> {
          ObjectNode live = read(wanted).orElse(null);
          Body body = body(wanted, live);
          if (live != null && leavesAlone(SyncOption.of(body.object()), SyncOption.of(live))) {
            throw new LeftAlone(live);
          }
          if (live != null && !body.leftToOthers().isEmpty()) {
            // Make the apply conditional, or it would revert a value that changed since the read.
            body.object()
                .withObjectProperty("metadata")
                .set("resourceVersion", live.at("/metadata/resourceVersion"));
          }
          return apply(wanted, body.object(), false);
        });
  }

  private KubeApi.Applied apply(DesiredObject wanted, ObjectNode body, boolean dryRun) {
    // Helm has accepted the objects of a release, so they are not validated more strictly here.
    boolean strict = manager != FieldManager.HELM && !SyncOption.NO_VALIDATION.isIn(body);
    return api.apply(wanted.type(), wanted.id(), body, manager.id(), strict, dryRun);
  }

  private record Body(ObjectNode object, List<String> leftToOthers) {}

  private Body body(DesiredObject wanted, @Nullable ObjectNode live) {
    ObjectNode manifest = wanted.manifest();
    List<String> left = new ArrayList<>(wanted.ignored());
    if (live != null) {
      left.addAll(UnsetFields.yieldTo(live, manifest, fields));
      IgnoredFields.keepLive(manifest, live, wanted.ignored());
      // A pointer may name all the labels or annotations.
      wanted.mark().accept(manifest);
    }
    return new Body(manifest, left);
  }

  private static boolean mayBeFieldClash(ApiFailure failure) {
    return failure.invalid() && failure.immutableFields().isEmpty();
  }

  /** Empty if the call is refused. A failure of the whole cluster is thrown. */
  private static Optional<ObjectNode> attempt(Supplier<ObjectNode> call) {
    return ApiFailure.tolerating(failure -> !failure.concernsWholeCluster(), call);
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

  private boolean sameValues(ObjectNode result, ObjectNode live) {
    return !fields.addedByHand(result) && content(result).equals(content(live));
  }

  private static ObjectNode content(ObjectNode object) {
    ObjectNode copy = object.deepCopy();
    copy.withObjectProperty("metadata").remove(List.of("managedFields", "resourceVersion"));
    return copy.without("status");
  }
}
