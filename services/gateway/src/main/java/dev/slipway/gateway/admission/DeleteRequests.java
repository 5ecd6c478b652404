package dev.slipway.gateway.admission;

import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.AuditEvent;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.gateway.specs.SpecCatalog;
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

/** Deletes in two steps: it sets deletionTimestamp, and removes the resource after its clean-up. */
public final class DeleteRequests {
  private static final List<String> CLUSTER_KINDS =
      List.of(Kinds.CLUSTER.name(), Kinds.MACHINE.name());

  private DeleteRequests() {}

  /** The answer lists the target first, then all that goes with it. */
  public static Accepted request(
      SpecCatalog catalog, Caller caller, DeleteRequest request, Channel channel) {
    ResourceKey key = ResourceNames.key(request.kind(), request.namespace(), request.name());
    caller.require(Role.OPERATOR, key.namespace());
    AdminRules.checkDelete(caller, key);
    Desired target = checkedTarget(catalog, request, channel);
    Effect effect = request.orphan() ? Effect.ORPHANED : Effect.DELETING;
    List<Desired> affected =
        request.orphan() ? orphan(catalog, target) : mark(catalog, toBeDeleted(catalog, target));
    List<Accepted.Item> items =
        affected.stream().map(resource -> Accepted.Item.of(resource, effect)).toList();
    AuditTrail.record(catalog, caller, items.stream().map(AuditEvent::of).toList());
    return new Accepted(items, false);
  }

  /** The resources as a delete would mark them. It writes nothing. */
  public static List<ApplyPlan.Step> plan(
      SpecCatalog catalog, DeleteRequest request, Channel channel) {
    return toBeDeleted(catalog, checkedTarget(catalog, request, channel)).stream()
        .map(resource -> new ApplyPlan.Step(marked(resource), Effect.DELETING))
        .toList();
  }

  /**
   * Removes a resource that its service has cleaned up, and returns true. If it still has
   * dependents, it marks those for deletion instead and returns false.
   */
  public static boolean finish(SpecCatalog catalog, Desired cleanedUp) {
    List<Desired> remaining = dependents(catalog, cleanedUp);
    remaining.forEach(
        dependent -> mark(catalog, subtree(catalog, dependent, DeletionRules::goesWithItsParent)));
    if (remaining.isEmpty()) {
      catalog.remove(cleanedUp.key());
    }
    return remaining.isEmpty();
  }

  private static Desired checkedTarget(
      SpecCatalog catalog, DeleteRequest request, Channel channel) {
    ResourceKey key = ResourceNames.key(request.kind(), request.namespace(), request.name());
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
    DeletionRules.check(target, cluster, channel);
    if (key.kind().equals(Kinds.MACHINE_TEMPLATE.name())) {
      DeletionRules.checkTemplateUnused(
          target, catalog.page(Kinds.MACHINE_POOL.name(), key.namespace(), "", Integer.MAX_VALUE));
    }
    if (key.kind().equals(Kinds.ADDRESS_POOL.name())) {
      AddressPoolRules.checkDelete(catalog, key);
    }
    return target;
  }

  private static List<Desired> toBeDeleted(SpecCatalog catalog, Desired target) {
    List<Desired> subtree = subtree(catalog, target, DeletionRules::goesWithItsParent);
    DeletionRules.checkDisksAreSafe(subtree);
    return subtree;
  }

  private static List<Desired> mark(SpecCatalog catalog, List<Desired> subtree) {
    catalog.update(
        dependentsFirst(subtree).stream()
            .filter(resource -> !resource.metadata().deleting())
            .map(DeleteRequests::marked)
            .toList());
    return subtree.stream().map(DeleteRequests::marked).toList();
  }

  private static List<Desired> orphan(SpecCatalog catalog, Desired target) {
    List<Desired> subtree = subtree(catalog, target, dependent -> true);
    dependentsFirst(subtree).forEach(resource -> catalog.remove(resource.key()));
    return subtree;
  }

  private static Desired marked(Desired resource) {
    return resource.metadata().deleting()
        ? resource
        : resource.with(
            resource.metadata().markedForDeletion(Instant.now().truncatedTo(ChronoUnit.SECONDS)));
  }

  /** A resource and its dependents at any depth, parents before their children. */
  private static List<Desired> subtree(
      SpecCatalog catalog, Desired root, Predicate<Desired> included) {
    List<Desired> subtree = new ArrayList<>(List.of(root));
    dependents(catalog, root).stream()
        .filter(included)
        .forEach(dependent -> subtree.addAll(subtree(catalog, dependent, included)));
    return subtree;
  }

  private static List<Desired> dependentsFirst(List<Desired> subtree) {
    List<Desired> reversed = new ArrayList<>(subtree);
    Collections.reverse(reversed);
    return reversed;
  }

  /** What it owns and, for a Cluster, its MachinePools and Machines. */
  private static List<Desired> dependents(SpecCatalog catalog, Desired parent) {
    List<Desired> dependents = new ArrayList<>(catalog.ownedBy(parent));
    if (parent.kind().equals(Kinds.CLUSTER.name())) {
      ClusterId id = new ClusterId(parent.metadata().namespace(), parent.metadata().name());
      dependents.addAll(catalog.standaloneMachinesAndPools(id));
    }
    return dependents;
  }
}
