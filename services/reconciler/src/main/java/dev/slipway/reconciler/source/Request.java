package dev.slipway.reconciler.source;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.remote.SecretName;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an Application wants of its source.
 *
 * @param revision null for the one that the spec names
 * @param since how new a fetch has to be, by {@link System#nanoTime}
 * @param previous what it got last, which is used again if nothing that it read has changed
 * @param interest closed when the answer is no longer wanted
 */
record Request(
    ResourceKey application,
    ApplicationSpec spec,
    ClusterAccess access,
    Installation installation,
    @Nullable String revision,
    long since,
    @Nullable Rendered previous,
    TaskHandle interest) {

  Optional<Rendered> previousFrom(Record inputs) {
    return Optional.ofNullable(previous).filter(last -> last.inputs().equals(inputs));
  }

  @Nullable SecretName secret(@Nullable SourceSecretRef ref, String field) {
    return SecretName.of(application.namespace(), ref, field);
  }
}
