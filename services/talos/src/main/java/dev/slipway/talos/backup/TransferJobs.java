package dev.slipway.talos.backup;

import dev.slipway.model.ResourceKey;
import dev.slipway.talos.status.KubernetesCalls;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Long transfers, one at a time for each Cluster, off the threads of the runs. */
final class TransferJobs<T> {
  private record Job<T>(Object purpose, CompletableFuture<Result<T>> result) {}

  /** How a job ended: with a value, or with a failure in words. */
  record Result<T>(Optional<T> value, String failure, Instant at) {}

  /** Work that may fail. */
  interface Work<T> {
    T run() throws IOException;
  }

  private final Executor threads;
  private final Map<ResourceKey, Job<T>> jobs = new ConcurrentHashMap<>();

  TransferJobs(Executor threads) {
    this.threads = threads;
  }

  /**
   * The result of the job for this purpose, once there is one. It starts that job as soon as no
   * other runs, and calls {@code wake} when one ends.
   */
  Optional<Result<T>> poll(ResourceKey key, Object purpose, Work<T> work, Runnable wake) {
    Job<T> job = jobs.get(key);
    if (job != null && (job.purpose().equals(purpose) || !job.result().isDone())) {
      return Optional.ofNullable(job.result().getNow(null))
          .filter(unused -> job.purpose().equals(purpose));
    }
    CompletableFuture<Result<T>> result =
        CompletableFuture.supplyAsync(() -> attempt(work), threads);
    jobs.put(key, new Job<>(purpose, result));
    var unused = result.thenRun(wake);
    return Optional.empty();
  }

  void forget(ResourceKey key) {
    jobs.remove(key);
  }

  private static <T> Result<T> attempt(Work<T> work) {
    try {
      return new Result<>(Optional.of(work.run()), "", Instant.now());
    } catch (IOException | RuntimeException e) {
      return new Result<>(
          Optional.empty(),
          KubernetesCalls.explain(
              e instanceof RuntimeException plain
                  ? plain
                  : new IllegalStateException(e.getMessage(), e)),
          Instant.now());
    }
  }
}
