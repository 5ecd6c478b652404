package dev.slipway.addons.set;

import dev.slipway.addons.plan.Blueprint;
import dev.slipway.addons.plan.Ground;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What one pass is to bring about.
 *
 * @param neighbours the other AddonSets of its cluster
 * @param sync whether a person asked for this pass
 * @param regenerate whether they asked for generated values to be made anew
 */
public record Assignment(
    Metadata metadata,
    AddonSetSpec spec,
    Ground ground,
    List<Neighbour> neighbours,
    boolean sync,
    boolean regenerate) {
  private static final Comparator<Metadata> OLDEST_FIRST =
      Comparator.comparing(Metadata::creationTimestamp).thenComparing(Metadata::name);

  /** Another AddonSet. */
  public record Neighbour(Metadata metadata, Blueprint blueprint) {
    public Neighbour(Metadata metadata, AddonSetSpec spec) {
      this(metadata, Blueprint.of(spec, Ground.UNKNOWN));
    }
  }

  ResourceKey key() {
    return Kinds.ADDON_SET.key(metadata.namespace(), metadata.name());
  }

  /** A set that is being deleted wants nothing. */
  Blueprint wanted() {
    return metadata.deleting() ? Blueprint.EMPTY : Blueprint.of(spec, ground);
  }

  /** How a command of the CLI names the set. */
  String argument() {
    return "addonset "
        + metadata.name()
        + (metadata.namespace().equals("default") ? "" : " -n " + metadata.namespace());
  }

  /** Another set that lists this release. */
  Optional<String> alsoListedBy(ApplyRef release) {
    return oldestListing(release).map(Metadata::name);
  }

  /**
   * The set that has the better claim to this release. Two sets would upgrade it in turns for ever.
   */
  Optional<String> claimedBy(ApplyRef release) {
    return oldestListing(release)
        .filter(other -> OLDEST_FIRST.compare(other, metadata) < 0)
        .map(Metadata::name);
  }

  private Optional<Metadata> oldestListing(ApplyRef release) {
    return neighbours.stream()
        .filter(other -> other.blueprint().find(release).isPresent())
        .map(Neighbour::metadata)
        .min(OLDEST_FIRST);
  }
}
