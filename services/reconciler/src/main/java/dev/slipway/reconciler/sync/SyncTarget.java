package dev.slipway.reconciler.sync;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.state.Inventory;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one run syncs: the source's revision, or the stable one while a canary holds that back.
 *
 * @param round the revision whose hooks may run
 * @param shown the revision that the plan's objects are at
 * @param canary applied separately from the plan, so that neither waits for the other's health
 * @param heldBecause why the round cannot complete even if the plan is applied and healthy
 */
public record SyncTarget(
    Rendering round,
    Rendering shown,
    SyncPlan plan,
    List<OwnedObject> undeclared,
    List<SyncPlan.Item> canary,
    @Nullable String heldBecause) {
  public static SyncTarget whole(Rendering rendering, SyncPlan plan, Inventory inventory) {
    return new SyncTarget(
        rendering, rendering, plan, Pruner.undeclared(inventory, plan.ids()), List.of(), null);
  }

  /** Every object that a result of this run accounts for. */
  public List<ObjectId> objects() {
    return Stream.of(
            plan.ids().stream(),
            canary.stream().map(SyncPlan.Item::id),
            undeclared.stream().map(OwnedObject::id))
        .flatMap(ids -> ids)
        .toList();
  }
}
