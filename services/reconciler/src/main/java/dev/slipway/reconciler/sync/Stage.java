package dev.slipway.reconciler.sync;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.state.Inventory;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one run syncs. That is the source's revision, unless a canary keeps it back.
 *
 * @param round the revision whose hooks may run
 * @param shown the revision that the plan's objects are at
 * @param canary applied apart from the plan, so that neither waits for the other's health
 * @param heldBecause why the round cannot be complete, however its plan fares
 */
public record Stage(
    Rendering round,
    Rendering shown,
    Plan plan,
    List<Owned> undeclared,
    List<Plan.Item> canary,
    @Nullable String heldBecause) {
  public static Stage whole(Rendering rendering, Plan plan, Inventory inventory) {
    return new Stage(
        rendering, rendering, plan, Pruner.undeclared(inventory, plan.ids()), List.of(), null);
  }

  /** Every object that a result of this run accounts for. */
  public List<ObjectId> objects() {
    return Stream.of(
            plan.ids().stream(),
            canary.stream().map(Plan.Item::id),
            undeclared.stream().map(Owned::id))
        .flatMap(ids -> ids)
        .toList();
  }
}
