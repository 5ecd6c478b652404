package dev.slipway.cli.importer.flux;

import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportedSpec;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a Kustomization became.
 *
 * @param objects those that its Application applies
 * @param releases its HelmReleases, each with the spec that holds it
 */
record FluxOutcome(
    FluxKustomization unit,
    @Nullable ImportedSpec application,
    List<DeclaredObject> objects,
    List<PlacedRelease> releases) {
  record PlacedRelease(FluxRelease release, ImportedSpec spec) {}

  List<ImportedSpec> specs() {
    return Stream.concat(Stream.ofNullable(application), releases.stream().map(PlacedRelease::spec))
        .distinct()
        .toList();
  }
}
