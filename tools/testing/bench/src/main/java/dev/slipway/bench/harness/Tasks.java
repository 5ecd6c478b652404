package dev.slipway.bench.harness;

import dev.slipway.process.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs a benchmark's steps in parallel, and polls for their results. */
public final class Tasks {
  private static final int THREADS = 16;

  private Tasks() {}

  public static List<Integer> numbers(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  public static void inParallel(List<Integer> numbers, IntConsumer work)
      throws InterruptedException {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      for (Future<?> task :
          numbers.stream().map(number -> threads.submit(() -> work.accept(number))).toList()) {
        task.get();
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }

  public static void await(
      String what, Duration interval, Duration timeout, Callable<Boolean> done) {
    Instant deadline = Instant.now().plus(timeout);
    try {
      while (!done.call()) {
        if (Instant.now().isAfter(deadline) || Threads.stopping()) {
          throw new TimeoutException("no progress within " + timeout.toMinutes() + " minutes");
        }
        Threads.pause(interval);
      }
    } catch (Exception e) {
      throw new IllegalStateException("Gave up waiting for " + what, e);
    }
  }

  /** Does the work this many times, and returns how long each took. */
  public static List<Duration> timeEach(int times, Callable<?> work) throws Exception {
    List<Duration> samples = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      long start = System.nanoTime();
      work.call();
      samples.add(Duration.ofNanos(System.nanoTime() - start));
    }
    return samples;
  }
}
