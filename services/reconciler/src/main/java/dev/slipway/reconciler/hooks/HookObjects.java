package dev.slipway.reconciler.hooks;

import com.fasterxml.jackson.databind.node.ObjectNode;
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
import dev.slipway.reconciler.manifest.HookAnnotations;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.state.HookRun;
import java.util.List;
import java.util.Optional;

/** Makes, finds and deletes the objects of hooks. */
final class HookObjects {
  private static final String TIME_TO_LIVE = "ttlSecondsAfterFinished";
  private static final int SHORTEST_TIME_TO_LIVE = 300;

  /** A hook that cannot be made now. */
  static final class NotYet extends RuntimeException {
    final Reason reason;
    final String detail;

    NotYet(Reason reason, String detail) {
      this.reason = reason;
      this.detail = detail;
    }
  }

  /** A hook's new object, which counts as an update if it took the place of another. */
  record Made(LiveObject live, Outcome.Change change) {}

  private final Pass pass;
  private final Account account;
  private final String targetNamespace;

  HookObjects(Pass pass, Account account, String targetNamespace) {
    this.pass = pass;
    this.account = account;
    this.targetNamespace = targetNamespace;
  }

  /** The object that this run made. */
  Optional<LiveObject> find(Item item, HookRun run) {
    KindWatch watch = watch(item);
    Optional<LiveObject> seen = watch.find(item.id()).filter(live -> isOf(run, live));
    // A watch may lag, and a hook must neither run twice nor be given up for that.
    return seen.isPresent() || run.over()
        ? seen
        : pass.view
            .api()
            .find(watch.type().path(item.id()))
            .map(object -> LiveObject.of(watch.type(), object))
            .filter(live -> isOf(run, live));
  }

  /** What a new run would take from the object of the last. */
  Optional<WriteLoss> unapprovedLoss(Item item) {
    return pass.unapprovedLoss(item.wanted(watch(item).type(), pass.owner, List.of(), false, true));
  }

  /** Deletes what an earlier run left under the name, and makes the object anew. */
  Made start(Item item, HookRun run) {
    KindWatch watch = watch(item);
    account.open();
    pass.inventory.intend(item);
    pass.context.recordIntent(pass.inventory.snapshot());
    pass.writer.ensureNamespace(targetNamespace);
    boolean tookAPlace = clearTheWay(watch.type(), item);
    ObjectNode object = item.manifest().tree();
    // A Job that goes as soon as it ends would take its outcome with it.
    if (object.path("spec") instanceof ObjectNode spec
        && spec.path(TIME_TO_LIVE).asInt(SHORTEST_TIME_TO_LIVE) < SHORTEST_TIME_TO_LIVE) {
      spec.put(TIME_TO_LIVE, SHORTEST_TIME_TO_LIVE);
    }
    pass.owner.mark(object, item.id(), run.token());
    boolean strict = !item.manifest().options().contains(SyncOption.NO_VALIDATION);
    LiveObject live =
        LiveObject.of(
            watch.type(),
            pass.api
                .apply(
                    watch.type(), item.id(), object, FieldManager.APPLICATION.id(), strict, false)
                .object());
    watch.wrote(item.id(), live);
    return new Made(live, tookAPlace ? Outcome.Change.UPDATED : Outcome.Change.CREATED);
  }

  /** Returns whether there was something to delete. */
  boolean delete(Item item, HookRun run) {
    LiveObject live = find(item, run).orElse(null);
    if (live == null || mustStay(item, live) || pass.inventory.find(item.id()) == null) {
      return false;
    }
    account.open();
    // With its object gone, only this record keeps the hook from running again.
    pass.context.recordIntent(pass.inventory.snapshot());
    KindWatch watch = watch(item);
    pass.api.delete(watch.type(), item.id(), live.uid());
    watch.forget(item.id());
    pass.inventory.release(item.id());
    return true;
  }

  /** Returns whether the name was taken. */
  private boolean clearTheWay(ResourceType type, Item item) {
    ObjectId id = item.id();
    ObjectNode old = pass.view.api().find(type.path(id)).orElse(null);
    if (old == null) {
      return false;
    }
    OwnerMark holder = OwnerMark.of(old);
    if (!holder.uid().isEmpty() && !holder.is(pass.owner) && pass.context.stillExists(holder)) {
      throw new NotYet(Reason.DEPENDENCY_FAILED, "it belongs to the Application " + holder.name());
    }
    if (!holder.is(pass.owner)
        && !HookAnnotations.isHook(old)
        && !id.isFoundation()
        && !id.isVolumeClaim()) {
      throw new NotYet(Reason.DEPENDENCY_FAILED, "its name is taken by an object that is no hook");
    }
    if (mustStay(item, LiveObject.of(type, old))) {
      return true;
    }
    if (!old.path("metadata").has("deletionTimestamp")) {
      pass.context.checkOwnership();
      pass.api.delete(type, id, old.at("/metadata/uid").asText());
    }
    if (pass.view.api().find(type.path(id)).isPresent()) {
      throw new NotYet(
          Reason.DEPENDENCY_FAILED, "the object of its last run is still being deleted");
    }
    return true;
  }

  private KindWatch watch(Item item) {
    Subscriptions.Lookup kind = pass.kinds.of(item.manifest().apiVersion(), item.id().kind());
    if (kind instanceof Subscriptions.Watched watched) {
      return watched.watch();
    }
    throw kind instanceof Subscriptions.Unreadable unreadable
        ? new NotYet(
            unreadable.failure().forbidden() ? Reason.NO_CREDENTIALS : Reason.DEPENDENCY_FAILED,
            "its kind cannot be listed: " + unreadable.failure().message())
        : new NotYet(
            Reason.UNSUPPORTED_KIND,
            "the cluster has no kind " + item.id().kind() + " in " + item.manifest().apiVersion());
  }

  private boolean isOf(HookRun run, LiveObject live) {
    return live.owner().is(pass.owner) && live.manifestDigest().equals(run.token());
  }

  /** Such a hook is applied in place: it asks to be kept, or deleting it takes approval. */
  private boolean mustStay(Item item, LiveObject live) {
    return live.kept()
        || item.manifest().options().contains(SyncOption.KEEP)
        || pass.lostWith(item.id(), live, item.manifest().holdsGenerated()).isPresent();
  }
}
