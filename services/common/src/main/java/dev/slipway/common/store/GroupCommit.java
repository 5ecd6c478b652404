package dev.slipway.common.store;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.slipway.process.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Lets callers that arrive together share one piece of work. A caller that finds no batch under way
 * starts one, and those who come meanwhile make up the next. Only in a crowd does a batch wait a
 * moment for more.
 */
public final class GroupCommit<I, O> {
  private static final int CROWD = 3;
  private static final Duration LINGER = Duration.ofMillis(15);

  private record Request<I, O>(I input, CompletableFuture<O> answer) {}

  private final Function<List<I>, List<O>> work;
  private final List<Request<I, O>> waiting = new ArrayList<>();
  private final Object alone = new Object();
  private boolean busy;
  private long crowdedUntil = System.nanoTime();

  /** The work answers in the order of its inputs. What it throws, all of its callers get. */
  public GroupCommit(Function<List<I>, List<O>> work) {
    this.work = work;
  }

  /** Gives each namespace batches of its own, for work that one of them could hold up. */
  public static <I, O> Function<String, GroupCommit<I, O>> perNamespace(
      BiFunction<String, List<I>, List<O>> work) {
    LoadingCache<String, GroupCommit<I, O>> inUse =
        Caffeine.newBuilder()
            .weakValues()
            .build(namespace -> new GroupCommit<>(inputs -> work.apply(namespace, inputs)));
    return inUse::get;
  }

  public O submit(I input) {
    Request<I, O> mine = new Request<>(input, new CompletableFuture<>());
    List<Request<I, O>> batch = awaitTurn(mine);
    if (!batch.isEmpty()) {
      run(batch);
    }
    return Threads.resultOf(mine.answer(), Duration.ZERO, "a batch");
  }

  /** For work that one bad input can fail. After a failure, each caller does its own part alone. */
  public O submitOrDoAlone(I input) {
    try {
      return submit(input);
    } catch (RuntimeException mayBeOfAnother) {
      if (Threads.stopping()) {
        throw mayBeOfAnother;
      }
      // In turn, or each caller would take a connection.
      synchronized (alone) {
        return work.apply(List.of(input)).get(0);
      }
    }
  }

  /** The batch that this caller must run; none if another has answered it. */
  private synchronized List<Request<I, O>> awaitTurn(Request<I, O> mine) {
    waiting.add(mine);
    try {
      while (busy && !mine.answer().isDone()) {
        wait();
      }
      if (mine.answer().isDone()) {
        return List.of();
      }
      gather();
    } catch (InterruptedException e) {
      waiting.remove(mine);
      Thread.currentThread().interrupt();
      throw new IllegalStateException("stopped while waiting for a batch", e);
    }
    List<Request<I, O>> batch = List.copyOf(waiting);
    waiting.clear();
    return batch;
  }

  private void gather() throws InterruptedException {
    busy = true;
    try {
      for (long left = crowdedUntil - System.nanoTime();
          left > 0;
          left = crowdedUntil - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      busy = false;
      notifyAll();
      throw e;
    }
  }

  private void run(List<Request<I, O>> batch) {
    try {
      List<O> answers = work.apply(batch.stream().map(Request::input).toList());
      for (int i = 0; i < batch.size(); i++) {
        batch.get(i).answer().complete(answers.get(i));
      }
    } catch (RuntimeException | Error e) {
      batch.forEach(request -> request.answer().completeExceptionally(e));
    } finally {
      synchronized (this) {
        crowdedUntil = System.nanoTime() + (batch.size() >= CROWD ? LINGER.toNanos() : 0);
        busy = false;
        notifyAll();
      }
    }
  }
}
