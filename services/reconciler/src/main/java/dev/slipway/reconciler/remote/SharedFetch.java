package dev.slipway.reconciler.remote;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Faults;
import dev.slipway.reconciler.manifest.SourceFault;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks one server, one fetch at a time, for all who want an answer. */
public final class SharedFetch<T> {
  private record Round<T>(long startedAt, CompletableFuture<Fetch<T>> answer) {}

  private final Supplier<T> download;
  private final Executor threads;
  private @Nullable Round<T> latest;
  private @Nullable CompletableFuture<Fetch<T>> next;

  public SharedFetch(Supplier<T> download, Executor threads) {
    this.download = download;
    this.threads = threads;
  }

  /** A fetch that started at this time of {@link System#nanoTime} or later. It does not fail. */
  public synchronized CompletableFuture<Fetch<T>> since(long time) {
    if (latest != null && latest.startedAt() - time >= 0) {
      return latest.answer();
    }
    if (next == null) {
      CompletableFuture<?> before =
          latest == null ? CompletableFuture.completedFuture(true) : latest.answer();
      next = before.thenApplyAsync(unused -> fetch(), threads);
    }
    return next;
  }

  private synchronized long begin() {
    latest = new Round<>(System.nanoTime(), requireNonNull(next));
    next = null;
    return latest.startedAt();
  }

  private Fetch<T> fetch() {
    long startedAt = begin();
    try {
      return new Fetch<>(startedAt, download.get(), null);
    } catch (SourceFault fault) {
      return new Fetch<>(startedAt, null, fault);
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      // Each later fetch is chained to this one, so it has to end in an answer.
      return new Fetch<>(
          startedAt,
          null,
          SourceFault.unavailable(
              "The fetch failed: " + Faults.describe(e), "If this lasts, check spec.source."));
    }
  }
}
