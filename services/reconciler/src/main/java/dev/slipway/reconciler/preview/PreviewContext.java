package dev.slipway.reconciler.preview;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.state.Progress;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What a preview needs to know of the Application as it would be. */
public record PreviewContext(
    ResourceKey key,
    String uid,
    ApplicationSpec spec,
    boolean deleting,
    ClusterAccess access,
    Optional<Progress> progress,
    List<RunContext.Sibling> siblings,
    Predicate<OwnerMark> stillExists) {

  OwnerMark owner() {
    return OwnerMark.of(key, uid);
  }
}
