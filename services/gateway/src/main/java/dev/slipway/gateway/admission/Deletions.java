package dev.slipway.gateway.admission;

import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.Audit;
import dev.slipway.gateway.audit.Deed;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Accepted.Effect;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.event.DeleteRequest;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * Deletes in two steps: a mark that the owner acts on, and the removal once it reports that it is
 * done.
 */
public final class Deletions {
  private static final List<String> CLUSTER_KINDS =
      List.of(Kinds.CLUSTER.name(), Kinds.MACHINE.name());

  private Deletions() {}

  /** The answer lists the target first, then all that goes with it. */
  public static Accepted request(
      Catalog catalog, Caller caller, DeleteRequest request, Channel door) {
    ResourceKey key = Targets.key(request.kind(), request.namespace(), request.name());
    caller.require(Role.OPERATOR, key.namespace());
    AdminRules.checkDelete(caller, key);
    Desired target = permitted(catalog, request, door);
    Effect effect = request.orphan() ? Effect.ORPHANED : Effect.DELETING;
    List<Desired> affected =
        request.orphan() ? forget(catalog, target) : mark(catalog, doomed(catalog, target));
    List<Accepted.Item> items =
        affected.stream().map(resource -> Accepted.Item.of(resource, effect)).toList();
    Audit.note(catalog, caller, items.stream().map(Deed::of).toList());
    return new Accepted(items, false);
  }

  /** The resources as a delete would mark them. It writes nothing. */
  public static List<ApplyPlan.Step> plan(Catalog catalog, DeleteRequest request, Channel door) {
    return doomed(catalog, permitted(catalog, request, door)).stream()
        .map(resource -> new ApplyPlan.Step(marked(resource), Effect.DELETING))
        .toList();
  }

  /**
   * Removes a resource whose owner has cleaned up, unless dependents remain; those are marked.
   * Returns whether it is gone.
   */
  public static boolean finish(Catalog catalog, Desired cleanedUp) {
    List<Desired> remaining = dependents(catalog, cleanedUp);
    remaining.forEach(
        dependent -> mark(catalog, family(catalog, dependent, DeletionRules::goesWithItsParent)));
    if (remaining.isEmpty()) {
      catalog.remove(cleanedUp.key());
    }
    return remaining.isEmpty();
  }

  private static Desired permitted(Catalog catalog, DeleteRequest request, Channel door) {
    ResourceKey key = Targets.key(request.kind(), request.namespace(), request.name());
    catalog.lock(List.of(key));
    Desired target =
        catalog
            .find(key)
            .filter(found -> request.uid() == null || found.metadata().uid().equals(request.uid()))
            .orElseThrow(() -> Refusal.notFound(key));
    List<Desired> cluster =
        ParsedDesired.of(target)
            .cluster()
            .map(id -> catalog.inCluster(id, CLUSTER_KINDS))
            .orElse(List.of());
    DeletionRules.check(target, cluster, door);
    if (key.kind().equals(Kinds.MACHINE_TEMPLATE.name())) {
      DeletionRules.checkUnnamed(
          target, catalog.page(Kinds.MACHINE_POOL.name(), key.namespace(), "", Integer.MAX_VALUE));
    }
    return target;
  }

  private static List<Desired> doomed(Catalog catalog, Desired target) {
    List<Desired> family = family(catalog, target, DeletionRules::goesWithItsParent);
    DeletionRules.checkDisksAreSafe(family);
    return family;
  }

  private static List<Desired> mark(Catalog catalog, List<Desired> family) {
    catalog.update(
        dependentsFirst(family).stream()
            .filter(resource -> !resource.metadata().deleting())
            .map(Deletions::marked)
            .toList());
    return family.stream().map(Deletions::marked).toList();
  }

  private static List<Desired> forget(Catalog catalog, Desired target) {
    List<Desired> family = family(catalog, target, dependent -> true);
    dependentsFirst(family).forEach(resource -> catalog.remove(resource.key()));
    return family;
  }

  private static Desired marked(Desired resource) {
    return resource.metadata().deleting()
        ? resource
        : resource.with(
            resource.metadata().markedForDeletion(Instant.now().truncatedTo(ChronoUnit.SECONDS)));
  }

  /** A resource and its dependents at any depth, each before its own. */
  private static List<Desired> family(Catalog catalog, Desired root, Predicate<Desired> included) {
    List<Desired> family = new ArrayList<>(List.of(root));
    dependents(catalog, root).stream()
        .filter(included)
        .forEach(dependent -> family.addAll(family(catalog, dependent, included)));
    return family;
  }

  private static List<Desired> dependentsFirst(List<Desired> family) {
    List<Desired> reversed = new ArrayList<>(family);
    Collections.reverse(reversed);
    return reversed;
  }

  /** What it owns and, for a Cluster, its MachinePools and Machines. */
  private static List<Desired> dependents(Catalog catalog, Desired parent) {
    List<Desired> dependents = new ArrayList<>(catalog.ownedBy(parent));
    if (parent.kind().equals(Kinds.CLUSTER.name())) {
      ClusterId id = new ClusterId(parent.metadata().namespace(), parent.metadata().name());
      catalog.inCluster(id, List.of(Kinds.MACHINE_POOL.name(), Kinds.MACHINE.name())).stream()
          .filter(each -> each.metadata().ownerReferences().isEmpty())
          .forEach(dependents::add);
    }
    return dependents;
  }
}
