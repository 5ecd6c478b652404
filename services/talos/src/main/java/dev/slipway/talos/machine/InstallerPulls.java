package dev.slipway.talos.machine;

import dev.slipway.model.ResourceKey;
import dev.slipway.process.Threads;
import dev.slipway.talos.decide.NodeAction;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Makes the calls in which a node pulls an installer. One may take 20 minutes, which no run waits
 * for.
 */
@Singleton
class InstallerPulls {
  private static final long PATIENCE_SECONDS = 3;

  private record Pull(NodeAction action, CompletableFuture<Void> result) {}

  /** Only a Machine that has its turn pulls, which bounds the threads. */
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Threads.named("installer-pull"));

  private final Map<ResourceKey, Pull> pulls = new ConcurrentHashMap<>();

  /**
   * Starts the call, unless it is under way, and says whether it has ended. It throws what the call
   * threw.
   */
  boolean finish(ResourceKey machine, NodeAction action, Runnable wake, Runnable call) {
    Pull pull = pulls.get(machine);
    if (pull == null || !pull.action().equals(action)) {
      CompletableFuture<Void> started = CompletableFuture.runAsync(call, threads);
      pull = new Pull(action, started);
      pulls.put(machine, pull);
      if (!started
          .handle((unused, failure) -> true)
          .completeOnTimeout(false, PATIENCE_SECONDS, TimeUnit.SECONDS)
          .join()) {
        var unused = started.whenComplete((nothing, failure) -> wake.run());
      }
    }
    if (!pull.result().isDone()) {
      return false;
    }
    pulls.remove(machine);
    try {
      pull.result().join();
      return true;
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  void forget(ResourceKey machine) {
    pulls.remove(machine);
  }

  @PreDestroy
  void close() {
    threads.shutdownNow();
  }
}
