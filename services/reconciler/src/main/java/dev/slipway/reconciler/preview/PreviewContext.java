package dev.slipway.reconciler.preview;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.context.RelatedApplications;
import dev.slipway.reconciler.state.ApplicationProgress;
import java.util.Optional;

/** What a preview needs to know of the Application as it would be. */
public record PreviewContext(
    Metadata metadata,
    ApplicationSpec spec,
    ClusterAccess access,
    Optional<ApplicationProgress> progress,
    RelatedApplications related,
    long askedAt) {

  ResourceKey key() {
    return Kinds.APPLICATION.key(metadata.namespace(), metadata.name());
  }

  OwnerMark owner() {
    return OwnerMark.of(key(), metadata.uid());
  }
}
