package dev.slipway.reconciler.canary;

import static java.util.stream.Collectors.toSet;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.run.Pass;
import java.util.List;
import java.util.Set;

/**
 * Finds the objects of canaries that a restored database does not know. They would go on serving a
 * revision that nothing judges.
 */
final class Leftovers {
  private Leftovers() {}

  /** Puts them in the inventory, from which they are pruned. A copy has its original's kind. */
  static void recover(Pass pass, Plan plan, Attempts attempts) {
    Set<List<String>> kinds =
        plan.items().stream()
            .map(item -> List.of(item.manifest().apiVersion(), item.id().kind()))
            .collect(toSet());
    for (List<String> kind : kinds) {
      if (pass.kinds.of(kind.get(0), kind.get(1)) instanceof Subscriptions.Watched watched) {
        for (ObjectId id : watched.watch().ownedBy(pass.owner)) {
          if (pass.inventory.find(id) == null && attempts.mayHaveMade(id)) {
            pass.inventory.recover(id, kind.get(0));
            pass.inventory.journal.approve(List.of(id.ref().key()));
          }
        }
      }
    }
  }
}
