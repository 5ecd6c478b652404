package dev.slipway.reconciler.canary;

import static java.util.stream.Collectors.toSet;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.SyncPlan;
import java.util.List;
import java.util.Set;

/**
 * Finds canary objects that a restored database does not list. They would keep serving a revision
 * that no Rollout judges.
 */
final class OrphanedCanaries {
  private OrphanedCanaries() {}

  /** Adds them to the inventory, so that they are pruned. A copy has its original's kind. */
  static void recover(SyncContext context, SyncPlan plan, CanaryLifecycle attempts) {
    Set<List<String>> kinds =
        plan.items().stream()
            .map(
                item ->
                    List.of(item.manifest().apiVersion(), item.id().kind(), item.id().namespace()))
            .collect(toSet());
    for (List<String> kind : kinds) {
      if (context.kinds.of(kind.get(0), kind.get(1), kind.get(2))
          instanceof Subscriptions.Watched watched) {
        for (ObjectId id : watched.watch().ownedBy(context.owner)) {
          if (context.inventory.find(id) == null && attempts.mayHaveMade(id)) {
            context.inventory.recover(id, kind.get(0));
            context.inventory.tracker.approve(List.of(id.ref().key()));
          }
        }
      }
    }
  }
}
