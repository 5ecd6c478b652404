package dev.slipway.addons.plan;

import dev.slipway.addons.AddonReason;
import dev.slipway.common.controller.ResourceReader;
import dev.slipway.model.Metadata;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What one AddonSet asks for, with what it needs to know of the resources around it.
 *
 * @param plan empty while the set is being deleted
 * @param otherSets for each item that other sets of the cluster list, the oldest of those sets
 * @param labelConflicts for a Namespace, which of its labels an older set gives another value
 */
public record DesiredAddons(
    Metadata metadata,
    AddonSetSpec spec,
    PresetFacts facts,
    AddonPlan plan,
    Map<ApplyRef, Metadata> otherSets,
    Map<ApplyRef, String> labelConflicts) {
  private static final Comparator<Metadata> OLDEST_FIRST =
      Comparator.comparing(Metadata::creationTimestamp).thenComparing(Metadata::name);

  public static DesiredAddons read(ResourceReader resources, Metadata metadata, AddonSetSpec spec) {
    PresetFacts facts =
        resources
            .find(Kinds.CLUSTER, spec.clusterRef())
            .map(cluster -> PresetFacts.of(cluster.spec()))
            .orElse(PresetFacts.UNKNOWN);
    AddonPlan plan = metadata.deleting() ? AddonPlan.EMPTY : AddonPlan.of(spec, facts);
    Map<ApplyRef, Metadata> otherSets = new HashMap<>();
    Map<ApplyRef, String> labelConflicts = new HashMap<>();
    for (var other :
        resources.inCluster(Kinds.ADDON_SET, spec.clusterRef()).stream()
            .sorted(Comparator.comparing(set -> set.metadata(), OLDEST_FIRST))
            .toList()) {
      if (!other.key().equals(resources.key()) && !other.metadata().deleting()) {
        for (PlanItem item : AddonPlan.of(other.spec(), PresetFacts.UNKNOWN).items()) {
          otherSets.putIfAbsent(item.ref(), other.metadata());
          plan.shareLabelsOf(item)
              .filter(label -> OLDEST_FIRST.compare(other.metadata(), metadata) < 0)
              .ifPresent(
                  label ->
                      labelConflicts.putIfAbsent(
                          item.ref(),
                          "the AddonSet %s gives its label %s another value, and is older"
                              .formatted(other.name(), label)));
        }
      }
    }

    return new DesiredAddons(metadata, spec, facts, plan, otherSets, labelConflicts);
  }

  /** The set's name as a CLI command takes it, such as {@code base -n team}. */
  public String cliName() {
    return metadata.name()
        + (metadata.namespace().equals("default") ? "" : " -n " + metadata.namespace());
  }

  /** Another set that lists this item. */
  public Optional<String> alsoListedBy(ApplyRef item) {
    return Optional.ofNullable(otherSets.get(item)).map(Metadata::name);
  }

  /**
   * Present if an older set lists the item too. That set keeps it, or the two would upgrade it in
   * turns for ever.
   */
  public Optional<Obstacle> conflictOver(PlanItem item) {
    if (item.ref().kind().equals("Namespace")) {
      return Optional.ofNullable(labelConflicts.get(item.ref()))
          .map(AddonReason.RELEASE_CLAIMED::because);
    }
    String what = item instanceof PlanItem.Chart ? "release" : "object";
    return Optional.ofNullable(otherSets.get(item.ref()))
        .filter(other -> OLDEST_FIRST.compare(other, metadata) < 0)
        .map(
            other ->
                AddonReason.RELEASE_CLAIMED.because(
                    "the AddonSet " + other.name() + " lists this " + what + " too, and is older"));
  }
}
