package dev.slipway.process;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * A thread pool that namespaces share. Each namespace has a cap, and a free thread goes to the
 * namespace that holds the fewest.
 */
public final class FairPool implements AutoCloseable {
  private final int threads;
  private final int threadsPerNamespace;
  private final ExecutorService pool;

  /** The queued tasks by namespace, in round-robin order. */
  private final Map<String, Queue<Runnable>> waiting = new LinkedHashMap<>();

  private final Map<String, Integer> busy = new HashMap<>();
  private int running;

  public FairPool(String name, int threads, int threadsPerNamespace) {
    this.threads = threads;
    this.threadsPerNamespace = threadsPerNamespace;
    this.pool = Executors.newCachedThreadPool(Threads.named(name));
  }

  /**
   * For work that needs a core and memory. A namespace may use every core, but half the threads.
   */
  public static FairPool forRendering(String name) {
    int cores = Math.max(2, Runtime.getRuntime().availableProcessors());
    return new FairPool(name, 2 * cores, cores);
  }

  /** For work that waits for a server, with a program of its own or as much memory. */
  public static FairPool forDownloads(String name) {
    return new FairPool(name, 64, 8);
  }

  public Executor of(String namespace) {
    return task -> add(namespace, task);
  }

  @Override
  public synchronized void close() {
    waiting.clear();
    pool.shutdownNow();
  }

  private synchronized void add(String namespace, Runnable task) {
    if (!pool.isShutdown()) {
      waiting.computeIfAbsent(namespace, unused -> new ArrayDeque<>()).add(task);
      dispatch();
    }
  }

  private void dispatch() {
    String next = running < threads ? nextNamespace() : null;
    if (next == null) {
      return;
    }
    Queue<Runnable> tasks = requireNonNull(waiting.remove(next));
    Runnable task = tasks.remove();
    if (!tasks.isEmpty()) {
      waiting.put(next, tasks);
    }
    running++;
    busy.merge(next, 1, Integer::sum);
    pool.execute(
        () -> {
          try {
            task.run();
          } finally {
            finish(next);
          }
        });
  }

  private @Nullable String nextNamespace() {
    String next = null;
    int fewest = threadsPerNamespace;
    for (String namespace : waiting.keySet()) {
      int held = busy.getOrDefault(namespace, 0);
      if (held == 0) {
        return namespace;
      }
      if (held < fewest) {
        next = namespace;
        fewest = held;
      }
    }
    return next;
  }

  private synchronized void finish(String namespace) {
    running--;
    busy.computeIfPresent(namespace, (unused, held) -> held == 1 ? null : held - 1);
    dispatch();
  }
}
