package dev.slipway.common.queue;

import dev.slipway.process.Threads;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A pool of threads of which one namespace gets at most half, so that it holds up no other. */
public final class NamespaceThreads implements AutoCloseable {
  private final int share;
  private final ExecutorService pool;
  private final Map<String, Lane> lanes = new HashMap<>();

  private static final class Lane {
    final Queue<Runnable> waiting = new ArrayDeque<>();
    int running;
  }

  public NamespaceThreads(String name, int share) {
    this.share = share;
    this.pool = Executors.newFixedThreadPool(2 * share, Threads.named(name));
  }

  public synchronized void execute(String namespace, Runnable task) {
    Lane lane = lanes.computeIfAbsent(namespace, unused -> new Lane());
    lane.waiting.add(task);
    startNext(namespace, lane);
  }

  @Override
  public synchronized void close() {
    pool.shutdownNow();
  }

  private void startNext(String namespace, Lane lane) {
    if (lane.running == share || lane.waiting.isEmpty() || pool.isShutdown()) {
      return;
    }
    Runnable task = lane.waiting.remove();
    lane.running++;
    pool.execute(
        () -> {
          try {
            task.run();
          } finally {
            ended(namespace, lane);
          }
        });
  }

  private synchronized void ended(String namespace, Lane lane) {
    lane.running--;
    startNext(namespace, lane);
    if (lane.running == 0) {
      lanes.remove(namespace);
    }
  }
}
