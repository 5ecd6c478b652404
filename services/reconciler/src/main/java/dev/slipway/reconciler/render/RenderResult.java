package dev.slipway.reconciler.render;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.ErrorMessages;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.process.LimitPassed;
import dev.slipway.process.ProgramFailure;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.git.CommitTree;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The result of fetching and rendering a source once.
 *
 * @param fetchedAt when its fetch started, by {@link System#nanoTime}
 * @param render held so that it stays in the cache; null if rendering did not start
 * @param fault null exactly if the render is there and has succeeded
 */
record RenderResult(
    long fetchedAt,
    String revision,
    RenderCache.@Nullable Render render,
    @Nullable SourceException fault) {
  private static final Logger LOG = Logger.getLogger(RenderResult.class);

  static SourceException faultOf(Throwable failure, SourceLimits limits) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (cause instanceof SourceException fault) {
      return fault;
    }
    if (cause instanceof LimitPassed passed) {
      return SourceException.unavailable(
          "The rendering was ended: " + passed.message(), "Check the source, or raise that limit.");
    }
    if (cause instanceof CancellationException || cause instanceof Dependencies.Missing) {
      return SourceException.unavailable("The source is no longer wanted", "Nothing.");
    }
    if (cause instanceof ProgramFailure program) {
      return switch (program.kind()) {
        case UNAVAILABLE ->
            SourceException.unavailable(ErrorMessages.describe(program), program.advice());
        case TOO_MUCH_OUTPUT -> limits.passed();
        case BAD_FILE_NAME -> SourceException.invalid(ErrorMessages.describe(program));
      };
    }
    if (cause instanceof UnreadableText text) {
      return SourceException.invalid("A values file is " + text.getMessage());
    }
    LOG.warnf(cause, "A source could not be read");
    return SourceException.unavailable(
        "The source could not be read: " + ErrorMessages.describe(cause),
        "If this lasts, see the reconciler's log.");
  }

  /** Whether both have succeeded, with the same objects at the same revision. */
  boolean sameAs(RenderResult other) {
    return fault == null
        && other.fault == null
        && revision.equals(other.revision)
        && orThrow().equals(other.orThrow());
  }

  /** Empty if it has failed, or has read from other servers too. */
  Optional<CommitTree.Reads> readsOfItsCommitAlone() {
    return fault == null && orThrow().dependencies().isEmpty()
        ? Optional.of(orThrow().reads())
        : Optional.empty();
  }

  RenderedSource orThrow() {
    if (fault != null) {
      throw fault;
    }
    return requireNonNull(render).result().join();
  }
}
