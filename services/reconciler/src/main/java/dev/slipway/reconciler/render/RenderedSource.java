package dev.slipway.reconciler.render;

import dev.slipway.helm.render.ClusterInputs;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.source.git.CommitTree;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The objects of a source, and what was read to make them. It is reused while those reads give the
 * same results.
 *
 * @param inputs what the spec says of how to render them
 * @param digest of the objects, without generated values
 */
record RenderedSource(
    Record inputs,
    CommitTree.Reads reads,
    @Nullable ClusterInputs cluster,
    List<Manifest> manifests,
    String digest,
    Rendering.@Nullable Chart chart) {

  /**
   * A digest of a Secret's values must not be stored, so the digest of the files is used for them.
   */
  static RenderedSource ofFiles(Record inputs, CommitTree.Reads reads, List<Manifest> manifests) {
    boolean secrets = manifests.stream().anyMatch(manifest -> manifest.secretValues() != null);
    List<String> objects = manifests.stream().map(Manifest::digest).sorted().toList();
    return new RenderedSource(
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
