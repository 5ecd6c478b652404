package dev.slipway.reconciler.render;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.process.FairPool;
import dev.slipway.process.SharedTask;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.source.SourceLimits;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares renderings between Applications. An entry lasts only while something holds it, so the
 * cache takes no extra memory.
 */
final class RenderCache {
  private final Cache<Record, SharedTask<RenderedSource>> made =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

  /** The key must cover everything that the rendering depends on. */
  Render of(Record key, TaskHandle handle, FairPool threads, Supplier<RenderedSource> render) {
    SharedTask<RenderedSource> task =
        made.asMap()
            .compute(
                key,
                (unused, earlier) -> {
                  if (earlier != null
                      && earlier.join(handle, threads)
                      && stillHolds(earlier.result())) {
                    return earlier;
                  }
                  SharedTask<RenderedSource> fresh = new SharedTask<>(render);
                  fresh.join(handle, threads);
                  return fresh;
                });
    return new Render(task.result(), task);
  }

  /**
   * A rendering that is under way, or done.
   *
   * @param shared held so that it stays in the cache
   */
  record Render(CompletableFuture<RenderedSource> result, @Nullable Object shared) {
    Render(CompletableFuture<RenderedSource> result) {
      this(result, null);
    }

    static Render of(RenderedSource done) {
      return new Render(CompletableFuture.completedFuture(done));
    }
  }

  private static boolean stillHolds(CompletableFuture<RenderedSource> render) {
    return render
        .handle(
            (done, failure) ->
                failure == null || !RenderResult.faultOf(failure, SourceLimits.DEFAULT).retryable())
        .getNow(true);
  }
}
