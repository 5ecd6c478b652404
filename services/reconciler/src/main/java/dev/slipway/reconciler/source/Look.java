package dev.slipway.reconciler.source;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.Faults;
import dev.slipway.model.kinds.ApplicationSpec;
import dev.slipway.reconciler.manifest.SourceFault;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * What one look at a source found.
 *
 * @param fetchedAt when the fetch started that it rests on, by {@link System#nanoTime}
 * @param render held so that it stays in the cache; null if it did not come to that
 * @param fault null exactly if the render is there and has succeeded
 */
record Look(
    long fetchedAt, String revision, Renders.@Nullable Render render, @Nullable SourceFault fault) {
  private static final Logger LOG = Logger.getLogger(Look.class);

  static Look failed(long fetchedAt, Throwable failure) {
    return new Look(fetchedAt, "", null, faultOf(failure));
  }

  static CompletableFuture<Look> after(long fetchedAt, String revision, Renders.Render render) {
    return render
        .manifests()
        .handle(
            (done, failure) ->
                new Look(fetchedAt, revision, render, failure == null ? null : faultOf(failure)));
  }

  static SourceFault faultOf(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (cause instanceof SourceFault fault) {
      return fault;
    }
    LOG.warnf(cause, "A source could not be read");
    return SourceFault.unavailable(
        "The source could not be read: " + Faults.describe(cause),
        "If this lasts, see the reconciler's log.");
  }

  Rendering orThrow(ApplicationSpec spec) {
    if (fault != null) {
      throw fault;
    }
    return new Rendering(
        SourceFollower.keyOf(spec),
        revision,
        spec.targetNamespace(),
        requireNonNull(render).manifests().join());
  }
}
