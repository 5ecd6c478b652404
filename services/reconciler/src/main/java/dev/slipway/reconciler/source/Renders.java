package dev.slipway.reconciler.source;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.process.FairPool;
import dev.slipway.process.SharedTask;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.manifest.SourceLimits;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes each rendering once. It is remembered for as long as anyone holds it, so the cache takes no
 * memory beyond what is in use.
 */
final class Renders {
  private final Cache<Record, SharedTask<Rendered>> made =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

  /** The key must stand for everything that the rendering depends on. */
  Render of(Record key, TaskHandle interest, FairPool threads, Supplier<Rendered> render) {
    SharedTask<Rendered> task =
        made.asMap()
            .compute(
                key,
                (unused, earlier) -> {
                  if (earlier != null
                      && earlier.join(interest, threads)
                      && stillHolds(earlier.result())) {
                    return earlier;
                  }
                  SharedTask<Rendered> fresh = new SharedTask<>(render);
                  fresh.join(interest, threads);
                  return fresh;
                });
    return new Render(task.result(), task);
  }

  /**
   * A rendering that is under way, or done.
   *
   * @param shared held so that it stays in the cache
   */
  record Render(CompletableFuture<Rendered> result, @Nullable SharedTask<Rendered> shared) {
    Render(CompletableFuture<Rendered> result) {
      this(result, null);
    }

    static Render of(Rendered done) {
      return new Render(CompletableFuture.completedFuture(done));
    }
  }

  private static boolean stillHolds(CompletableFuture<Rendered> render) {
    return render
        .handle(
            (done, failure) ->
                failure == null || !Look.faultOf(failure, SourceLimits.DEFAULT).mayPass())
        .getNow(true);
  }
}
