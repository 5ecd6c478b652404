package dev.slipway.process;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Work that is done once for all who need it. It is queued in the namespace of each, so that one
 * namespace's backlog delays no other. When the last one leaves, it is cancelled or interrupted.
 */
public final class SharedTask<T> {
  private static final Set<Thread> STOPPED = ConcurrentHashMap.newKeySet();

  private final CompletableFuture<?> after;
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final Set<TaskHandle> handles = new HashSet<>();
  private final Set<String> queuedIn = new HashSet<>();

  /** Null once it has begun. */
  private @Nullable Supplier<T> work;

  private @Nullable Thread thread;
  private boolean abandoned;
  private boolean ended;

  public SharedTask(Supplier<T> work) {
    this(CompletableFuture.completedFuture(true), work);
  }

  /** It begins once {@code after} has ended, in whichever way, and never ends before that. */
  public SharedTask(CompletableFuture<?> after, Supplier<T> work) {
    this.after = after.handle((value, failure) -> true);
    this.work = work;
  }

  /** Whether this thread is to stop its work. Some of the JDK's reads swallow an interrupt. */
  public static boolean isStopped(Thread worker) {
    return worker.isInterrupted() || STOPPED.contains(worker);
  }

  /** It is cancelled if all have left. */
  public CompletableFuture<T> result() {
    return result;
  }

  /** Returns false if all had left before, so that it will have no result. */
  public boolean join(TaskHandle handle, FairPool threads) {
    boolean offer;
    synchronized (this) {
      if (abandoned || ended) {
        return !abandoned;
      }
      handles.add(handle);
      offer = work != null && !handle.isClosed() && queuedIn.add(handle.namespace());
    }
    handle.follow(this);
    if (offer) {
      var unused = after.thenRunAsync(this::run, threads.of(handle.namespace()));
    }
    return true;
  }

  synchronized void leave(TaskHandle handle) {
    if (!handles.remove(handle) || !handles.isEmpty()) {
      return;
    }
    abandoned = true;
    if (thread != null) {
      STOPPED.add(thread);
      thread.interrupt();
    } else {
      work = null;
      // On another thread, since the caller may hold locks that the result's readers take.
      var unused = after.thenRunAsync(() -> result.cancel(false));
    }
  }

  private void run() {
    Supplier<T> mine;
    synchronized (this) {
      mine = work;
      if (mine == null) {
        return;
      }
      work = null;
      thread = Thread.currentThread();
    }
    CompletableFuture<T> outcome = CompletableFuture.supplyAsync(mine, Runnable::run);
    if (end()) {
      var unused =
          outcome.handle(
              (value, failure) ->
                  failure == null ? result.complete(value) : result.completeExceptionally(failure));
    } else {
      var unused = Thread.interrupted();
      result.cancel(false);
    }
  }

  /**
   * Returns false if the task was abandoned, since an interrupted task may have failed in any way.
   */
  private synchronized boolean end() {
    STOPPED.remove(Thread.currentThread());
    thread = null;
    ended = true;
    handles.clear();
    return !abandoned;
  }
}
