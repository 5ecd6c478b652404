package dev.slipway.talos.machine;

import dev.slipway.model.ResourceKey;
import dev.slipway.process.Threads;
import dev.slipway.talos.decide.ActionReply;
import dev.slipway.talos.decide.NodeAction;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Makes the calls in which a node pulls an installer. One may take 20 minutes, which no run waits
 * for.
 */
@Singleton
class InstallerPulls {
  private static final long PATIENCE_SECONDS = 3;

  private record Pull(NodeAction action, CompletableFuture<ActionReply> result) {}

  /** Only a Machine that has its turn pulls, which bounds the threads. */
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Threads.named("installer-pull"));

  private final Map<ResourceKey, Pull> pulls = new ConcurrentHashMap<>();

  /**
   * Starts the call, unless it is under way, and gives its reply once it has ended. It throws what
   * the call threw.
   */
  Optional<ActionReply> finish(
      ResourceKey machine, NodeAction action, Runnable wake, Supplier<ActionReply> call) {
    Pull pull = pulls.get(machine);
    if (pull == null || !pull.action().equals(action)) {
      CompletableFuture<ActionReply> started = CompletableFuture.supplyAsync(call, threads);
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
      return Optional.empty();
    }
    pulls.remove(machine);
    try {
      return Optional.of(pull.result().join());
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
