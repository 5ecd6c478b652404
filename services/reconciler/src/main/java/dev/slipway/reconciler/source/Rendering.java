package dev.slipway.reconciler.source;

import dev.slipway.reconciler.manifest.Manifest;
import java.util.List;

/**
 * What a source declares at one revision.
 *
 * @param sourceKey stands for the parts of the spec that it was made from
 */
public record Rendering(
    String sourceKey, String revision, String targetNamespace, List<Manifest> manifests) {}
