package dev.slipway.reconciler.source;

import dev.slipway.helm.render.ClusterInputs;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.git.CommitTree;
import dev.slipway.reconciler.manifest.Manifest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The objects of a source, and what was read to make them. It serves for any later look that would
 * read the same.
 *
 * @param inputs what the spec says of how to render them
 * @param digest of what they are, whatever a chart has made up in them
 */
record Rendered(
    Record inputs,
    CommitTree.Reads reads,
    @Nullable ClusterInputs cluster,
    List<Manifest> manifests,
    String digest,
    Rendering.@Nullable Chart chart) {

  /** No digest of a Secret's values is stored, so the files that they come from stand for them. */
  static Rendered ofFiles(Record inputs, CommitTree.Reads reads, List<Manifest> manifests) {
    boolean secrets = manifests.stream().anyMatch(manifest -> manifest.secretValues() != null);
    List<String> objects = manifests.stream().map(Manifest::digest).sorted().toList();
    return new Rendered(
        inputs,
        reads,
        null,
        manifests,
        Digests.of(List.of(objects, secrets ? reads.contents() : "")),
        null);
  }

  Rendering as(ApplicationSpec spec, String revision) {
    return new Rendering(
        SourceFollower.keyOf(spec),
        revision,
        spec.targetNamespace(),
        manifests,
        digestIn(spec.targetNamespace(), digest),
        chart);
  }

  static String digestIn(String targetNamespace, String digest) {
    return Digests.of(List.of(digest, targetNamespace));
  }
}
