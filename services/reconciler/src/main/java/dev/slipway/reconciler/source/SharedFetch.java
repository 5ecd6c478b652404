package dev.slipway.reconciler.source;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.ErrorMessages;
import dev.slipway.process.FairPool;
import dev.slipway.process.SharedTask;
import dev.slipway.process.TaskHandle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one fetch of a server at a time, and shares its result among all who asked. */
public final class SharedFetch<T> {
  private record Round<T>(long startedAt, SharedTask<FetchResult<T>> task) {}

  private final Supplier<T> download;
  private @Nullable Round<T> latest;
  private @Nullable SharedTask<FetchResult<T>> next;

  public SharedFetch(Supplier<T> download) {
    this.download = download;
  }

  /**
   * A fetch that started at this time of {@link System#nanoTime} or later. It fails only if the
   * interest is closed.
   */
  public synchronized CompletableFuture<FetchResult<T>> since(
      long time, TaskHandle handle, FairPool threads) {
    if (latest != null && latest.startedAt() - time >= 0 && latest.task().join(handle, threads)) {
      return latest.task().result();
    }
    if (next == null || !next.join(handle, threads)) {
      // A fetch that every caller has abandoned may still be running, and must end first.
      CompletableFuture<?> before =
          next != null
              ? next.result()
              : latest != null ? latest.task().result() : CompletableFuture.completedFuture(true);
      AtomicReference<SharedTask<FetchResult<T>>> self = new AtomicReference<>();
      next = new SharedTask<>(before, () -> fetch(begin(requireNonNull(self.get()))));
      self.set(next);
      next.join(handle, threads);
    }
    return next.result();
  }

  private synchronized long begin(SharedTask<FetchResult<T>> task) {
    latest = new Round<>(System.nanoTime(), task);
    if (task.equals(next)) {
      next = null;
    }
    return latest.startedAt();
  }

  private FetchResult<T> fetch(long startedAt) {
    try {
      return new FetchResult<>(startedAt, download.get(), null);
    } catch (SourceException fault) {
      return new FetchResult<>(startedAt, null, fault);
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      // Callers wait for a result, so even these errors must become one.
      return new FetchResult<>(
          startedAt,
          null,
          SourceException.unavailable(
              "The fetch failed: " + ErrorMessages.describe(e),
              "If this lasts, check spec.source."));
    }
  }
}
