package dev.slipway.servers;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Polls for what cannot be waited on, such as the exit of a process that is not our child. */
public final class Waiting {
  private static final Duration STEP = Duration.ofMillis(25);

  private Waiting() {}

  /** Sleeps; an interrupt becomes a {@link ServerException} and stays set. */
  public static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ServerException("Interrupted while waiting");
    }
  }

  /** Says whether the condition came true in time. */
  public static boolean until(Duration limit, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > limit.toNanos()) {
        return false;
      }
      pause(STEP);
    }
    return true;
  }

  /** Works on all items side by side, and reports a failure only once all have finished. */
  public static <T> void forAll(List<T> items, Consumer<T> work) {
    CompletableFuture<?>[] jobs =
        items.stream()
            .map(
                item ->
                    CompletableFuture.runAsync(
                        () -> work.accept(item), job -> new Thread(job).start()))
            .toArray(CompletableFuture<?>[]::new);
    resultOf(CompletableFuture.allOf(jobs).thenApply(done -> true));
  }

  /** Waits for a job, and throws what it threw. */
  public static <T> T resultOf(CompletableFuture<T> job) {
    try {
      return job.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
