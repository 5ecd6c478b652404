package dev.slipway.gateway.admission;

import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.Wanted;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Accepted.Effect;
import dev.slipway.model.admission.Door;
import dev.slipway.model.event.DeleteRequest;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Deletes in two steps: a mark that the owner acts on, and the removal once it reports that it is
 * done.
 */
public final class Deletions {
  private static final List<String> CLUSTER_KINDS =
      List.of(Kinds.CLUSTER.name(), Kinds.MACHINE.name());

  private Deletions() {}

  /** The answer lists the target first, then all that goes with it. */
  public static Accepted request(Catalog catalog, DeleteRequest request, Door door) {
    ResourceKey key = Targets.key(request.kind(), request.namespace(), request.name());
    catalog.lock(List.of(key));
    Desired target =
        catalog
            .find(key)
            .filter(found -> request.uid() == null || found.metadata().uid().equals(request.uid()))
            .orElseThrow(() -> Refusal.notFound(key));
    List<Desired> cluster =
        Wanted.of(target)
            .cluster()
            .map(id -> catalog.inCluster(id, CLUSTER_KINDS))
            .orElse(List.of());
    DeletionRules.check(target, cluster, door);
    Deque<Accepted.Item> items = new ArrayDeque<>();
    if (request.orphan()) {
      forget(catalog, target, items);
    } else {
      mark(catalog, target, items);
    }
    return new Accepted(List.copyOf(items), false);
  }

  /**
   * Removes a resource whose owner has cleaned up, unless dependents remain; those are marked.
   * Returns whether it is gone.
   */
  public static boolean finish(Catalog catalog, Desired cleanedUp) {
    List<Desired> remaining = dependents(catalog, cleanedUp);
    remaining.forEach(dependent -> mark(catalog, dependent, new ArrayDeque<>()));
    if (remaining.isEmpty()) {
      catalog.remove(cleanedUp.key());
    }
    return remaining.isEmpty();
  }

  private static void mark(Catalog catalog, Desired target, Deque<Accepted.Item> items) {
    dependents(catalog, target).stream()
        .filter(DeletionRules::goesWithItsParent)
        .forEach(dependent -> mark(catalog, dependent, items));
    Desired marked = target;
    if (!target.metadata().deleting()) {
      marked =
          target.with(
              target.metadata().markedForDeletion(Instant.now().truncatedTo(ChronoUnit.SECONDS)));
      catalog.update(List.of(marked));
    }
    items.addFirst(Accepted.Item.of(marked, Effect.DELETING));
  }

  private static void forget(Catalog catalog, Desired target, Deque<Accepted.Item> items) {
    dependents(catalog, target).forEach(dependent -> forget(catalog, dependent, items));
    catalog.remove(target.key());
    items.addFirst(Accepted.Item.of(target, Effect.ORPHANED));
  }

  /** What it owns and, for a Cluster, its Machines. */
  private static List<Desired> dependents(Catalog catalog, Desired parent) {
    List<Desired> dependents = new ArrayList<>(catalog.ownedBy(parent));
    if (parent.kind().equals(Kinds.CLUSTER.name())) {
      ClusterId id = new ClusterId(parent.metadata().namespace(), parent.metadata().name());
      catalog.inCluster(id, List.of(Kinds.MACHINE.name())).stream()
          .filter(machine -> machine.metadata().ownerReferences().isEmpty())
          .forEach(dependents::add);
    }
    return dependents;
  }
}
