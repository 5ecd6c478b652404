package dev.slipway.gateway.admission;

import dev.slipway.common.table.ClusterId;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.AuditEvent;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Accepted.Effect;
import dev.slipway.model.admission.CrossResourceRules;
import dev.slipway.model.admission.DependencyCycles;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Checks valid manifests against the stored resources, and stores them. */
public final class ApplyRequests {
  private ApplyRequests() {}

  /** What storing them would do. It writes nothing. */
  public static ApplyPlan plan(SpecCatalog catalog, Caller caller, List<Manifest> given) {
    List<ResourceKey> keys = new ArrayList<>();
    Set<ClusterId> clusters = new HashSet<>();
    for (Manifest manifest : given) {
      ResourceKey key = manifest.key();
      caller.require(Role.OPERATOR, key.namespace());
      keys.add(key);
      manifest.owners().forEach(owner -> keys.add(owner.keyIn(key.namespace())));
      if (manifest.spec() instanceof MachinePoolSpec pool) {
        keys.add(Kinds.CLUSTER.key(key.namespace(), pool.clusterRef()));
        pool.templates()
            .forEach(name -> keys.add(Kinds.MACHINE_TEMPLATE.key(key.namespace(), name)));
      }
      if (CrossResourceRules.KINDS.contains(key.kind())) {
        manifest
            .spec()
            .cluster(key.name())
            .ifPresent(cluster -> clusters.add(new ClusterId(key.namespace(), cluster)));
      }
    }
    catalog.lock(keys);
    Map<ResourceKey, Desired> stored = catalog.findAll(keys);
    List<Manifest> manifests =
        given.stream().map(each -> ClusterMerge.of(each, stored.get(each.key()))).toList();
    manifests.forEach(each -> AdminRules.checkApply(caller, each, stored.get(each.key())));
    clusters.forEach(
        cluster ->
            catalog
                .inCluster(cluster, CrossResourceRules.KINDS)
                .forEach(neighbour -> stored.put(neighbour.key(), neighbour)));
    addDependencies(catalog, manifests, stored);
    Refusal.ifAny(
        manifests.stream()
            .flatMap(each -> AddressPoolRules.checkShrink(catalog, each).stream())
            .toList());
    return ApplyPlan.decide(
        manifests,
        stored,
        Instant.now().truncatedTo(ChronoUnit.SECONDS),
        () -> UUID.randomUUID().toString());
  }

  public static ApplyPlan apply(SpecCatalog catalog, Caller caller, List<Manifest> manifests) {
    ApplyPlan plan = plan(catalog, caller, manifests);
    AuditTrail.record(catalog, caller, auditEvents(catalog, plan));
    catalog.create(plan.with(Effect.CREATED));
    catalog.update(plan.with(Effect.UPDATED));
    return plan;
  }

  private static List<AuditEvent> auditEvents(SpecCatalog catalog, ApplyPlan plan) {
    Map<ResourceKey, Desired> before =
        catalog.findAll(plan.with(Effect.UPDATED).stream().map(Desired::key).toList());
    return plan.steps().stream()
        .filter(step -> step.effect() != Effect.UNCHANGED)
        .map(
            step ->
                Optional.ofNullable(before.get(step.desired().key()))
                    .map(old -> AuditEvent.update(old, step.desired()))
                    .orElseGet(
                        () -> AuditEvent.of(Accepted.Item.of(step.desired(), step.effect()))))
        .toList();
  }

  /** Loads the resources that dependsOn leads to, for the cycle check. One query a level. */
  private static void addDependencies(
      SpecCatalog catalog, List<Manifest> manifests, Map<ResourceKey, Desired> stored) {
    Set<ResourceKey> seen = new HashSet<>(manifests.stream().map(Manifest::key).toList());
    List<ResourceKey> next =
        manifests.stream().flatMap(each -> DependencyCycles.needs(each).stream()).toList();
    while (!next.isEmpty()) {
      Map<ResourceKey, Desired> found = catalog.findAll(next.stream().filter(seen::add).toList());
      stored.putAll(found);
      next =
          found.values().stream().flatMap(each -> DependencyCycles.needs(each).stream()).toList();
    }
  }
}
