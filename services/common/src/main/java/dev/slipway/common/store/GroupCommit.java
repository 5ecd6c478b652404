package dev.slipway.common.store;

import dev.slipway.process.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Lets callers that arrive together share one piece of work. No caller waits for a batch to fill: a
 * caller that finds no batch under way starts one, and those who come meanwhile make up the next.
 */
public final class GroupCommit<I, O> {
  private record Request<I, O>(I input, CompletableFuture<O> answer) {}

  private final Function<List<I>, List<O>> work;
  private final List<Request<I, O>> waiting = new ArrayList<>();
  private boolean busy;

  /** The work answers in the order of its inputs. What it throws, all of its callers get. */
  public GroupCommit(Function<List<I>, List<O>> work) {
    this.work = work;
  }

  public O submit(I input) {
    Request<I, O> mine = new Request<>(input, new CompletableFuture<>());
    List<Request<I, O>> batch = awaitTurn(mine);
    if (!batch.isEmpty()) {
      run(batch);
    }
    return Threads.resultOf(mine.answer(), Duration.ZERO, "a batch");
  }

  /** The batch that this caller must run; none if another has answered it. */
  private synchronized List<Request<I, O>> awaitTurn(Request<I, O> mine) {
    waiting.add(mine);
    try {
      while (busy && !mine.answer().isDone()) {
        wait();
      }
    } catch (InterruptedException e) {
      waiting.remove(mine);
      Thread.currentThread().interrupt();
      throw new IllegalStateException("stopped while waiting for a batch", e);
    }
    if (mine.answer().isDone()) {
      return List.of();
    }
    busy = true;
    List<Request<I, O>> batch = List.copyOf(waiting);
    waiting.clear();
    return batch;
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
        busy = false;
        notifyAll();
      }
    }
  }
}
