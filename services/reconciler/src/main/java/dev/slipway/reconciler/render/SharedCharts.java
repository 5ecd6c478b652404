package dev.slipway.reconciler.render;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.reconciler.source.git.CommitTree;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Lets the Applications of one namespace share a chart's rendering, as those of a Fleet can. One
 * that may generate a value or look something up is never shared.
 */
final class SharedCharts {
  /** An entry lasts only while an Application holds it. */
  private final Cache<Record, CompletableFuture<RenderedSource>> first =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

  /**
   * Only the first to ask renders. The others wait for it, and render if its result does not suit.
   */
  RenderCache.Render render(
      ApplicationChart chart,
      Predicate<CommitTree.Reads> sameFiles,
      String version,
      Executor callers,
      Supplier<CompletableFuture<RenderedSource>> render) {
    Optional<RenderedSource> unchanged = chart.unchanged(sameFiles);
    if (unchanged.isPresent()) {
      return RenderCache.Render.of(unchanged.get());
    }
    CompletableFuture<RenderedSource> own = new CompletableFuture<>();
    CompletableFuture<RenderedSource> earlier =
        first.asMap().putIfAbsent(chart.sharingKey(version), own);
    CompletableFuture<RenderedSource> result =
        earlier == null
            ? CompletableFuture.completedFuture(true).thenCompose(unused -> render.get())
            : earlier
                .handleAsync(
                    (done, failure) -> Optional.ofNullable(done).flatMap(chart::borrowed), callers)
                .thenCompose(
                    borrowed -> borrowed.map(CompletableFuture::completedFuture).orElseGet(render));
    var unused =
        result.whenComplete(
            (done, failure) -> {
              if (failure == null) {
                own.complete(done);
              } else {
                first.asMap().remove(chart.sharingKey(version), own);
                own.completeExceptionally(failure);
              }
            });
    return new RenderCache.Render(own, earlier);
  }
}
