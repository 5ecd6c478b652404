package dev.slipway.reconciler.canary.model;

import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.Exclusion;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.reconciler.render.Rendering;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A revision, with all that is needed to render it again after the spec has changed. */
public record SourceRevision(
    String id,
    String sourceKey,
    ApplicationSpec.Source source,
    String targetNamespace,
    @Nullable Substitute substitute,
    List<Exclusion> exclude,
    @Nullable String digest) {
  /** The rendering must have been made from this spec. */
  public static SourceRevision of(Rendering rendering, ApplicationSpec spec) {
    return new SourceRevision(
        rendering.revision(),
        rendering.sourceKey(),
        spec.source(),
        spec.targetNamespace(),
        spec.substitute(),
        spec.exclude(),
        rendering.digest());
  }

  public boolean is(Rendering rendering) {
    return rendering.is(id, digest, sourceKey);
  }

  /** The spec as it was for this revision, as far as a rendering depends on it. */
  public ApplicationSpec in(ApplicationSpec spec) {
    return spec.withTargetNamespace(targetNamespace)
        .withSource(source)
        .withSubstitute(substitute)
        .withExclude(exclude);
  }
}
