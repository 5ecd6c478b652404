package dev.slipway.reconciler.canary.model;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The differences between a candidate revision and the stable one that call for a canary.
 *
 * @param config the ConfigMaps and Secrets that stable has or reads, and whose values change
 * @param changed the Deployments that need a canary
 */
public record RevisionDiff(
    SyncPlan stable, SyncPlan candidate, Set<ObjectId> config, List<Changed> changed) {
  /**
   * One Deployment in both revisions.
   *
   * @param onlyConfig the changed config that it reads, if its Pod template is the same
   */
  public record Changed(Item stable, Item candidate, List<ObjectId> onlyConfig) {
    public ObjectId id() {
      return stable.id();
    }
  }

  public static RevisionDiff of(
      SyncPlan stable, SyncPlan candidate, List<ApplicationSpec.IgnoreDifference> rules) {
    Set<ObjectId> read =
        StableDeployment.in(stable).stream().flatMap(RevisionDiff::readBy).collect(toSet());
    Set<ObjectId> config =
        candidate.items().stream()
            .filter(item -> ConfigReferences.isConfig(item.id()))
            .filter(
                item ->
                    stable
                        .object(item.id())
                        .map(old -> differs(old, item, rules, "/data", "/binaryData"))
                        .orElseGet(() -> read.contains(item.id())))
            .map(Item::id)
            .collect(toSet());
    List<Changed> changed = new ArrayList<>();
    for (Item item : StableDeployment.in(candidate)) {
      Item old = stable.object(item.id()).orElse(null);
      if (old == null || !canRunTwice(old) || !canRunTwice(item)) {
        continue;
      }
      List<ObjectId> itsConfig = readBy(item).filter(config::contains).distinct().toList();
      if (differs(old, item, rules, "/spec/template")) {
        changed.add(new Changed(old, item, List.of()));
      } else if (!itsConfig.isEmpty()) {
        changed.add(new Changed(old, item, itsConfig));
      }
    }
    return new RevisionDiff(stable, candidate, config, List.copyOf(changed));
  }

  public boolean needsCanary() {
    return !changed.isEmpty();
  }

  /** What the candidate adds. A canary may need it, so it does not wait for the promotion. */
  public List<Item> added() {
    return candidate.items().stream()
        .filter(item -> stable.object(item.id()).isEmpty() && !config.contains(item.id()))
        .toList();
  }

  /** {@code Recreate} says that two versions must never run at once. */
  private static boolean canRunTwice(Item deployment) {
    JsonNode spec = ManifestTrees.read(deployment).path("spec");
    return !spec.at("/strategy/type").asText().equals("Recreate")
        && !spec.path("paused").asBoolean()
        && spec.path("replicas").asInt(1) > 0;
  }

  private static Stream<ObjectId> readBy(Item deployment) {
    return ConfigReferences.readBy(ManifestTrees.read(deployment), deployment.id().namespace())
        .stream()
        .map(ConfigReferences.Reference::target);
  }

  private static boolean differs(
      Item old, Item next, List<ApplicationSpec.IgnoreDifference> rules, String... parts) {
    if (old.manifest().json().equals(next.manifest().json())) {
      return false;
    }
    ObjectNode before = ManifestTrees.read(old);
    ObjectNode after = ManifestTrees.read(next);
    IgnoredFields.keepLive(after, before, IgnoredFields.of(next.id(), rules, false));
    return Stream.of(parts).anyMatch(part -> !before.at(part).equals(after.at(part)));
  }
}
