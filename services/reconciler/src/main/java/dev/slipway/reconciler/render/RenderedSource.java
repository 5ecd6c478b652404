package dev.slipway.reconciler.render;

import dev.slipway.helm.render.ClusterInputs;
import dev.slipway.model.Digests;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.source.git.CommitTree;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The objects of a source, and what was read to make them. It is reused while those reads give the
 * same results.
 *
 * @param inputs what the spec says of how to render them
 * @param dependencies what it used of other servers
 * @param digest of the objects, without generated values
 */
record RenderedSource(
    Record inputs,
    CommitTree.Reads reads,
    Map<Dependencies.Dependency, Record> dependencies,
    @Nullable ClusterInputs cluster,
    List<Manifest> manifests,
    String digest,
    Rendering.@Nullable Chart chart,
    Set<String> secrets) {

  @Override
  public String toString() {
    return "RenderedSource[" + digest + "]";
  }

  Rendering as(ApplicationSpec spec, String revision) {
    return new Rendering(
        SourceFollower.keyOf(spec),
        revision,
        spec.targetNamespace(),
        manifests,
        digestIn(spec.targetNamespace(), digest),
        chart,
        secrets);
  }

  static String digestIn(String targetNamespace, String digest) {
    return Digests.of(List.of(digest, targetNamespace));
  }
}
