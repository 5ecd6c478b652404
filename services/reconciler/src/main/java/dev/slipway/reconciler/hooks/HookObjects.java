package dev.slipway.reconciler.hooks;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.watch.KindWatch;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.render.manifest.HookAnnotations;
import dev.slipway.reconciler.state.HookRun;
import java.util.List;
import java.util.Optional;

/** Creates, finds and deletes the objects of hooks. */
final class HookObjects {
  private static final String TIME_TO_LIVE = "ttlSecondsAfterFinished";
  private static final int SHORTEST_TIME_TO_LIVE = 300;

  /** A hook cannot be created yet. */
  static final class CannotStart extends RuntimeException {
    final Reason reason;
    final String detail;

    CannotStart(Reason reason, String detail) {
      this.reason = reason;
      this.detail = detail;
    }
  }

  /** A hook's new object, which counts as an update if it took the place of another. */
  record Created(LiveObject live, Outcome.Change change) {}

  private final SyncContext context;

  private final String targetNamespace;

  HookObjects(SyncContext context, String targetNamespace) {
    this.context = context;

    this.targetNamespace = targetNamespace;
  }

  /** The object that this run made. */
  Optional<LiveObject> find(Item item, HookRun run) {
    KindWatch watch = watch(item);
    Optional<LiveObject> seen = watch.find(item.id()).filter(live -> isOf(run, live));
    // A watch may lag, so ask the API server before the hook is run again or counted as failed.
    return seen.isPresent() || run.over()
        ? seen
        : context
            .read(watch.type(), item.id())
            .map(object -> LiveObject.of(watch.type(), object))
            .filter(live -> isOf(run, live));
  }

  /** The data that a new run would destroy in the last run's object. */
  Optional<WriteLoss> unapprovedLoss(Item item) {
    return context.unapprovedLoss(
        item.wanted(watch(item).type(), context.owner, List.of(), false, true));
  }

  /** Deletes what an earlier run left under the name, and makes the object anew. */
  Created start(Item item, HookRun run) {
    KindWatch watch = watch(item);
    context.inventory.intend(item);
    context.recordIntent();
    context.view.ensureNamespace(targetNamespace, context.writer::ensureNamespace);
    boolean replaced = deletePrevious(watch.type(), item);
    ObjectNode object = item.manifest().tree();
    // A Job that is deleted as soon as it ends would hide whether it succeeded.
    if (object.path("spec") instanceof ObjectNode spec
        && spec.path(TIME_TO_LIVE).asInt(SHORTEST_TIME_TO_LIVE) < SHORTEST_TIME_TO_LIVE) {
      spec.put(TIME_TO_LIVE, SHORTEST_TIME_TO_LIVE);
    }
    context.owner.mark(object, item.id(), run.token());
    boolean strict = !item.manifest().options().contains(SyncOption.NO_VALIDATION);
    String manager = FieldManager.APPLICATION.id();
    KubeApi.Applied applied =
        context.api.apply(watch.type(), item.id(), object, manager, strict, false);
    LiveObject live = LiveObject.of(watch.type(), applied.object());
    watch.wrote(item.id(), live);
    return new Created(live, replaced ? Outcome.Change.UPDATED : Outcome.Change.CREATED);
  }

  /** Returns whether there was something to delete. */
  boolean delete(Item item, HookRun run) {
    LiveObject live = find(item, run).orElse(null);
    if (live == null || mustStay(item, live) || context.inventory.find(item.id()) == null) {
      return false;
    }
    // Once the object is gone, only this record keeps the hook from running again.
    context.recordIntent();
    KindWatch watch = watch(item);
    context.api.delete(watch.type(), item.id(), live.uid());
    watch.forget(item.id());
    context.inventory.release(item.id());
    return true;
  }

  /** Returns whether the name was taken. */
  private boolean deletePrevious(ResourceType type, Item item) {
    ObjectId id = item.id();
    ObjectNode old = context.read(type, id).orElse(null);
    if (old == null) {
      return false;
    }
    OwnerMark holder = OwnerMark.of(old);
    if (!holder.uid().isEmpty()
        && !holder.is(context.owner)
        && context.related.stillExists(holder)) {
      throw new CannotStart(
          Reason.DEPENDENCY_FAILED, "it belongs to the Application " + holder.name());
    }
    if (!holder.is(context.owner)
        && !HookAnnotations.isHook(old)
        && !id.isFoundation()
        && !id.isVolumeClaim()) {
      throw new CannotStart(
          Reason.DEPENDENCY_FAILED, "its name is taken by an object that is no hook");
    }
    if (mustStay(item, LiveObject.of(type, old))) {
      return true;
    }
    if (!old.path("metadata").has("deletionTimestamp")) {
      context.run.checkOwnership();
      context.api.delete(type, id, old.at("/metadata/uid").asText());
    }
    if (context.read(type, id).isPresent()) {
      throw new CannotStart(
          Reason.DEPENDENCY_FAILED, "the object of its last run is still being deleted");
    }
    return true;
  }

  private KindWatch watch(Item item) {
    Subscriptions.Lookup kind = context.kinds.of(item.manifest().apiVersion(), item.id());
    if (kind instanceof Subscriptions.Watched watched) {
      return watched.watch();
    }
    throw kind instanceof Subscriptions.Unreadable unreadable
        ? new CannotStart(
            unreadable.failure().forbidden() ? Reason.NO_CREDENTIALS : Reason.DEPENDENCY_FAILED,
            "its kind cannot be listed: " + unreadable.failure().message())
        : new CannotStart(Reason.UNSUPPORTED_KIND, item.unknownKind());
  }

  private boolean isOf(HookRun run, LiveObject live) {
    return live.owner().is(context.owner) && live.manifestDigest().equals(run.token());
  }

  /** Whether to apply the hook in place: it is annotated to be kept, or it holds data. */
  private boolean mustStay(Item item, LiveObject live) {
    return live.kept()
        || item.manifest().options().contains(SyncOption.KEEP)
        || context.lostWith(item.id(), live, item.manifest().holdsGenerated()).isPresent();
  }
}
