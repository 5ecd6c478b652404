package dev.slipway.reconciler.source;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.reconciler.manifest.SourceLimits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Makes each rendering once. It is remembered for as long as anyone holds its future, so the cache
 * takes no memory beyond what is in use.
 */
final class Renders {
  private final Cache<Record, CompletableFuture<Rendered>> made =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

  /** The key must stand for everything that the rendering depends on. */
  Render of(Record key, Executor threads, Supplier<Rendered> render) {
    return new Render(
        made.asMap()
            .compute(
                key,
                (unused, earlier) ->
                    earlier != null && stillHolds(earlier)
                        ? earlier
                        : CompletableFuture.supplyAsync(render, threads)));
  }

  /** A rendering that is under way, or done. */
  record Render(CompletableFuture<Rendered> result) {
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
