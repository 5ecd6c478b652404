package dev.slipway.reconciler.render;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.source.SourceSecretName;
import dev.slipway.reconciler.status.SourceReason;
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

  /** For files that are read with no cluster in mind, so it cannot render a chart. */
  static RenderRequest withoutCluster(
      ResourceKey owner,
      ApplicationSpec spec,
      @Nullable String revision,
      long since,
      TaskHandle handle) {
    ClusterAccess none =
        new ClusterAccess.Denied(
            Outcome.Reason.NO_BINDING,
            SourceReason.WAITING_FOR_CLUSTER.because("A Fleet's source has no cluster"));
    return new RenderRequest(
        owner, spec, none, ChartInstallState.NONE, revision, since, null, handle, server -> {});
  }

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
