package dev.slipway.reconciler.render;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.source.SourceSecretName;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A request to fetch and render an Application's source.
 *
 * @param revision null for the one that the spec names
 * @param since how new a fetch has to be, by {@link System#nanoTime}
 * @param previous what it got last, which is used again if nothing that it read has changed
 * @param handle closed when the answer is no longer wanted
 * @param awaiting is told which server is being waited for, and null once only the rendering is
 *     left
 */
record RenderRequest(
    ResourceKey application,
    ApplicationSpec spec,
    ClusterAccess access,
    ChartInstallState installation,
    @Nullable String revision,
    long since,
    @Nullable RenderedSource previous,
    TaskHandle handle,
    Consumer<@Nullable String> awaiting) {

  /** The folder of the source, or the repository of its values. */
  ApplicationSpec.Git git() {
    return Optional.ofNullable(spec.source().folder()).or(spec.source()::followed).orElseThrow();
  }

  Optional<RenderedSource> previousFrom(Record inputs) {
    return Optional.ofNullable(previous).filter(last -> last.inputs().equals(inputs));
  }

  /** {@code field} is below the kind of source, as in {@code secretRef}. */
  @Nullable SourceSecretName secret(@Nullable SourceSecretRef ref, String field) {
    ApplicationSpec.Source source = spec.source();
    String kind = source.git() != null ? "git" : source.helm() != null ? "helm" : "oci";
    return SourceSecretName.of(application.namespace(), ref, "spec.source." + kind + "." + field);
  }
}
