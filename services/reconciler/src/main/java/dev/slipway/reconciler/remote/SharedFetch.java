package dev.slipway.reconciler.remote;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.ErrorMessages;
import dev.slipway.process.FairPool;
import dev.slipway.process.SharedTask;
import dev.slipway.process.TaskHandle;
import dev.slipway.reconciler.manifest.SourceFault;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks one server, one fetch at a time, for all who want an answer. */
public final class SharedFetch<T> {
  private record Round<T>(long startedAt, SharedTask<Fetch<T>> task) {}

  private final Supplier<T> download;
  private @Nullable Round<T> latest;
  private @Nullable SharedTask<Fetch<T>> next;

  public SharedFetch(Supplier<T> download) {
    this.download = download;
  }

  /**
   * A fetch that started at this time of {@link System#nanoTime} or later. It fails only if the
   * interest is closed.
   */
  public synchronized CompletableFuture<Fetch<T>> since(
      long time, TaskHandle interest, FairPool threads) {
    if (latest != null && latest.startedAt() - time >= 0 && latest.task().join(interest, threads)) {
      return latest.task().result();
    }
    if (next == null || !next.join(interest, threads)) {
      // One that all have left may still be running, and must end first.
      CompletableFuture<?> before =
          next != null
              ? next.result()
              : latest != null ? latest.task().result() : CompletableFuture.completedFuture(true);
      AtomicReference<SharedTask<Fetch<T>>> self = new AtomicReference<>();
      next = new SharedTask<>(before, () -> fetch(begin(requireNonNull(self.get()))));
      self.set(next);
      next.join(interest, threads);
    }
    return next.result();
  }

  private synchronized long begin(SharedTask<Fetch<T>> task) {
    latest = new Round<>(System.nanoTime(), task);
    if (task.equals(next)) {
      next = null;
    }
    return latest.startedAt();
  }

  private Fetch<T> fetch(long startedAt) {
    try {
      return new Fetch<>(startedAt, download.get(), null);
    } catch (SourceFault fault) {
      return new Fetch<>(startedAt, null, fault);
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      // Those who wait for it expect an answer.
      return new Fetch<>(
          startedAt,
          null,
          SourceFault.unavailable(
              "The fetch failed: " + ErrorMessages.describe(e),
              "If this lasts, check spec.source."));
    }
  }
}
