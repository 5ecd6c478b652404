package dev.slipway.gateway.admission;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.secrets.InlineSecrets;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Accepted.Effect;
import dev.slipway.model.admission.CrossResourceRules;
import dev.slipway.model.admission.UpdateRules;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.refs.InCluster;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What applying some manifests would store. It is all or nothing: any fault refuses the whole. */
public record ApplyPlan(List<Step> steps) {

  /** One resource as it would be stored. */
  public record Step(Desired desired, Effect effect) {
    public static Step unchanged(Desired stored) {
      return new Step(stored, Effect.UNCHANGED);
    }
  }

  /**
   * Decides what to store for each manifest.
   *
   * @param stored the stored versions of the manifests, their owners and related resources
   * @throws Refusal listing every fault
   */
  static ApplyPlan decide(
      List<Manifest> manifests,
      Map<ResourceKey, Desired> stored,
      Instant now,
      Supplier<String> newUid) {
    List<Violation> violations =
        new ArrayList<>(CrossResourceRules.check(manifests, stored.values()));
    List<Violation> conflicts = new ArrayList<>();
    for (Manifest manifest : manifests) {
      violations.addAll(HealthCheckRules.check(manifest));
      violations.addAll(InlineSecrets.foreignReferences(manifest));
      Desired before = stored.get(manifest.key());
      conflict(manifest, before)
          .or(() -> missingParent(manifest, stored))
          .ifPresent(conflicts::add);
      if (before != null && !before.metadata().deleting()) {
        violations.addAll(UpdateRules.check(manifest, before));
      }
    }
    if (violations.isEmpty() && !conflicts.isEmpty()) {
      throw Refusal.conflict(conflicts);
    }
    Refusal.ifAny(Stream.concat(violations.stream(), conflicts.stream()).toList());
    return new ApplyPlan(
        manifests.stream()
            .map(manifest -> step(manifest, stored.get(manifest.key()), now, newUid))
            .toList());
  }

  List<Desired> with(Effect effect) {
    return steps.stream().filter(step -> step.effect() == effect).map(Step::desired).toList();
  }

  public List<Accepted.Item> items() {
    return steps.stream().map(step -> Accepted.Item.of(step.desired(), step.effect())).toList();
  }

  private static Optional<Violation> conflict(Manifest manifest, @Nullable Desired before) {
    String version = manifest.resourceVersion();
    if (version != null
        && (before == null || !version.equals(before.metadata().resourceVersion()))) {
      String fault =
          before == null
              ? "the resource does not exist; leave this out to create it"
              : "is stale: the resource has changed since it was read";
      return violation(manifest, fault, "metadata", "resourceVersion");
    }
    if (before != null && before.metadata().deleting()) {
      return violation(
          manifest, "it is being deleted; apply it again once it is gone", "metadata", "name");
    }
    // A Fleet takes over a user's resource by naming the version that it has seen.
    boolean adopts =
        version != null && before != null && before.metadata().ownerReferences().isEmpty();
    if (before != null
        && !adopts
        && !before.metadata().ownerReferences().equals(manifest.owners())) {
      String owner =
          before.metadata().ownerReferences().stream()
              .findFirst()
              .map(ref -> ref.kind() + " " + ref.name())
              .orElse("a user");
      return violation(
          manifest, "the name is taken by one that belongs to " + owner, "metadata", "name");
    }
    return Optional.empty();
  }

  private static Optional<Violation> missingParent(
      Manifest manifest, Map<ResourceKey, Desired> stored) {
    String namespace = manifest.key().namespace();
    // Only a new child is refused while its owner is being deleted. An existing HostClaim may still
    // need an update that says which disks to keep.
    boolean isNew = !stored.containsKey(manifest.key());
    for (OwnerReference reference : manifest.owners()) {
      Desired owner = stored.get(reference.keyIn(namespace));
      if (owner == null
          || !owner.metadata().uid().equals(reference.uid())
          || (isNew && owner.metadata().deleting())) {
        return violation(
            manifest, "its owner is gone, or is being deleted", "metadata", "ownerReferences");
      }
    }
    Predicate<ResourceKey> isDeleting =
        key ->
            Optional.ofNullable(stored.get(key))
                .filter(found -> found.metadata().deleting())
                .isPresent();
    Spec spec = manifest.spec();
    if ((spec instanceof MachineSpec || spec instanceof MachinePoolSpec)
        && isDeleting.test(Kinds.CLUSTER.key(namespace, ((InCluster) spec).clusterRef()))) {
      return violation(manifest, "that Cluster is being deleted", "spec", "clusterRef");
    }
    List<String> templates = spec instanceof MachinePoolSpec pool ? pool.templates() : List.of();
    return templates.stream()
        .filter(name -> isDeleting.test(Kinds.MACHINE_TEMPLATE.key(namespace, name)))
        .findFirst()
        .map(name -> "names MachineTemplate " + name + ", which is being deleted")
        .flatMap(fault -> violation(manifest, fault, "spec"));
  }

  private static Optional<Violation> violation(Manifest manifest, String fault, String... field) {
    return Optional.of(manifest.origin().violation(fault, field));
  }

  private static Step step(
      Manifest manifest, @Nullable Desired before, Instant now, Supplier<String> newUid) {
    JsonNode spec = Json.tree(manifest.spec());
    if (before == null) {
      return new Step(
          Desired.of(manifest.key().kind(), metadata(manifest, newUid.get(), 1, now), spec),
          Effect.CREATED);
    }
    Metadata old = before.metadata();
    boolean sameSpec = Json.same(spec, before.spec());
    if (sameSpec
        && old.labels().equals(manifest.labels())
        && old.annotations().equals(manifest.annotations())
        && old.ownerReferences().equals(manifest.owners())) {
      return Step.unchanged(before);
    }
    long generation = sameSpec ? old.generation() : old.generation() + 1;
    return new Step(
        before.with(metadata(manifest, old.uid(), generation, old.creationTimestamp()), spec),
        Effect.UPDATED);
  }

  // The catalog gives the resource its version when it stores it.
  private static Metadata metadata(
      Manifest manifest, String uid, long generation, Instant created) {
    ResourceKey key = manifest.key();
    return new Metadata(
        key.name(),
        key.namespace(),
        uid,
        generation,
        "",
        created,
        null,
        manifest.labels(),
        manifest.annotations(),
        manifest.owners());
  }
}
