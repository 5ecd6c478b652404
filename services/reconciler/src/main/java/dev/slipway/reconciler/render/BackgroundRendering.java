package dev.slipway.reconciler.render;

import dev.slipway.model.Obstacle;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.status.SourceReason;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rendering of an earlier revision. It is made in the background, and again if that fails. */
public final class BackgroundRendering {
  public static final Duration RETRY = Duration.ofSeconds(5);

  private final Runnable waker;
  private @Nullable CompletableFuture<Rendering> future;
  private Instant startedAt = Instant.EPOCH;

  public BackgroundRendering(Runnable waker) {
    this.waker = waker;
  }

  public static Obstacle awaiting(String revision) {
    return SourceReason.FETCHING
        .because("Waiting for the " + revision)
        .withAdvice("If this lasts, check the source's server.");
  }

  public void reset(@Nullable Rendering known) {
    future = known == null ? null : CompletableFuture.completedFuture(known);
  }

  public @Nullable Rendering ifSucceeded() {
    return future == null ? null : future.exceptionally(failure -> null).getNow(null);
  }

  /**
   * Starts to render if that is due. Empty until it ends, which wakes the Application.
   *
   * @throws SourceException if the revision cannot be rendered
   */
  public Optional<Rendering> poll(Supplier<CompletableFuture<Rendering>> render) {
    Instant now = Instant.now();
    if (future == null
        || (future.isCompletedExceptionally() && now.isAfter(startedAt.plus(RETRY)))) {
      startedAt = now;
      future = render.get();
      var unused = future.whenComplete((done, failure) -> waker.run());
    }
    try {
      return Optional.ofNullable(future.getNow(null));
    } catch (CompletionException e) {
      throw e.getCause() instanceof SourceException fault ? fault : e;
    }
  }
}
