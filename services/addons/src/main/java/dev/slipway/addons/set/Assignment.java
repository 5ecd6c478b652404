package dev.slipway.addons.set;

import dev.slipway.addons.release.Note;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.AddonSetSpec;
import dev.slipway.model.kinds.AddonSetSpec.Release;
import dev.slipway.model.kinds.Kinds;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What one pass is to bring about.
 *
 * @param neighbours the other AddonSets of its cluster
 * @param sync whether a person asked for this pass
 */
public record Assignment(
    Metadata metadata, AddonSetSpec spec, List<Neighbour> neighbours, boolean sync) {
  private static final Comparator<Metadata> OLDEST_FIRST =
      Comparator.comparing(Metadata::creationTimestamp).thenComparing(Metadata::name);

  /** Another AddonSet. */
  public record Neighbour(Metadata metadata, AddonSetSpec spec) {}

  ResourceKey key() {
    return Kinds.ADDON_SET.key(metadata.namespace(), metadata.name());
  }

  /** A set that is being deleted wants none. */
  List<Release> wanted() {
    return metadata.deleting() ? List.of() : spec.releases();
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

  static ApplyRef ref(Release release) {
    return Note.ref(release.namespace(), release.name());
  }

  private Optional<Metadata> oldestListing(ApplyRef release) {
    return neighbours.stream()
        .filter(
            other ->
                other.spec().releases().stream().map(Assignment::ref).anyMatch(release::equals))
        .map(Neighbour::metadata)
        .min(OLDEST_FIRST);
  }
}
