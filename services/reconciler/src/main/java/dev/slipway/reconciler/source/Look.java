package dev.slipway.reconciler.source;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.ErrorMessages;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.process.LimitPassed;
import dev.slipway.process.ProgramFailure;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.manifest.SourceLimits;
import java.util.concurrent.CancellationException;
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

  static SourceFault faultOf(Throwable failure, SourceLimits limits) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (cause instanceof SourceFault fault) {
      return fault;
    }
    if (cause instanceof LimitPassed passed) {
      return SourceFault.unavailable(
          "The rendering was ended: " + passed.message(), "Check the source, or raise that limit.");
    }
    if (cause instanceof CancellationException) {
      return SourceFault.unavailable("The source is no longer wanted", "Nothing.");
    }
    if (cause instanceof ProgramFailure program) {
      return switch (program.kind()) {
        case UNAVAILABLE ->
            SourceFault.unavailable(ErrorMessages.describe(program), program.advice());
        case TOO_MUCH_OUTPUT -> limits.passed();
        case BAD_FILE_NAME -> SourceFault.invalid(ErrorMessages.describe(program));
      };
    }
    if (cause instanceof UnreadableText text) {
      return SourceFault.invalid("A values file is " + text.getMessage());
    }
    LOG.warnf(cause, "A source could not be read");
    return SourceFault.unavailable(
        "The source could not be read: " + ErrorMessages.describe(cause),
        "If this lasts, see the reconciler's log.");
  }

  Rendered orThrow() {
    if (fault != null) {
      throw fault;
    }
    return requireNonNull(render).result().join();
  }
}
