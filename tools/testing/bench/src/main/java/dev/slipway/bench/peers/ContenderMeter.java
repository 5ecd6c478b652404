package dev.slipway.bench.peers;

import dev.slipway.bench.harness.CpuTime;
import dev.slipway.bench.reconciler.TargetApiServer;
import dev.slipway.servers.process.ProcessId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * Counts what a tool spends on a piece of work. A tool goes on after the objects are applied, with
 * statuses and with the Applications that did not change, so the count runs until it is quiet.
 */
record ContenderMeter(Contender contender, TargetApiServer target, PeerSettings settings) {
  private static final Duration STEP = Duration.ofMillis(250);

  /** A tool is quiet while it uses less than this share of a core. */
  private static final double QUIET = 0.15;

  private record Settled(Duration processorTime, boolean quiet) {}

  /** The work returns the time that it took. */
  RunCost measure(Callable<Duration> work) throws Exception {
    TargetApiServer.Requests requests = target.requests();
    Map<ProcessHandle, Duration> before = new HashMap<>();
    for (ProcessHandle process : processes()) {
      before.put(process, CpuTime.withChildren(process));
    }
    Duration time = work.call();
    long mebibytes = residentKibibytes() / 1024;
    Settled settled = settle(before);
    return new RunCost(
        time.toNanos(),
        settled.processorTime().toNanos(),
        mebibytes,
        target.requests().minus(requests),
        settled.quiet());
  }

  /** Fails after the time limit, or as soon as one of the tool's processes has ended. */
  <T> T await(CompletableFuture<T> event) throws InterruptedException, ExecutionException {
    List<ProcessHandle> processes = processes();
    for (long second = 0; second < settings.limit().toSeconds(); second++) {
      try {
        return event.get(1, TimeUnit.SECONDS);
      } catch (TimeoutException notYet) {
        if (!processes.equals(processes())) {
          throw new IllegalStateException("one of its processes was restarted", notYet);
        }
      }
    }
    throw new IllegalStateException("not done within " + settings.limit().toSeconds() + " s");
  }

  /** The processor time is that at the start of the quiet span, so that idling does not count. */
  private Settled settle(Map<ProcessHandle, Duration> before)
      throws IOException, InterruptedException {
    int steps = (int) settings.quiet().dividedBy(STEP);
    long deadline = System.nanoTime() + settings.settle().plus(settings.quiet()).toNanos();
    List<Duration> used = new ArrayList<>();
    while (true) {
      Duration now = usedSince(before);
      used.add(now);
      if (used.size() > steps) {
        Duration earlier = used.get(used.size() - 1 - steps);
        if (now.minus(earlier).toNanos() < QUIET * settings.quiet().toNanos()) {
          return new Settled(earlier, true);
        }
      }
      if (System.nanoTime() > deadline) {
        return new Settled(now, false);
      }
      Thread.sleep(STEP.toMillis());
    }
  }

  // A process that was restarted meanwhile counts from its start.
  private Duration usedSince(Map<ProcessHandle, Duration> before) throws IOException {
    Duration sum = Duration.ZERO;
    for (ProcessHandle process : processes()) {
      sum =
          sum.plus(CpuTime.withChildren(process))
              .minus(before.getOrDefault(process, Duration.ZERO));
    }
    return sum;
  }

  /** Pages that processes share, as PostgreSQL's do, count once. */
  private long residentKibibytes() {
    return processes().stream()
        .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
        .mapToLong(ContenderMeter::proportionalSetSize)
        .sum();
  }

  private static long proportionalSetSize(ProcessHandle process) {
    try {
      return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "smaps_rollup"))
          .stream()
          .filter(line -> line.startsWith("Pss:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    } catch (IOException e) {
      // A helm or git may end at any moment.
      if (ProcessId.of(process.pid()).isPresent() && e instanceof AccessDeniedException) {
        throw new UncheckedIOException(e);
      }
      return 0;
    }
  }

  private List<ProcessHandle> processes() {
    return contender.processNames().stream()
        .map(
            name ->
                contender
                    .folder()
                    .find(name)
                    .flatMap(id -> ProcessHandle.of(id.pid()))
                    .orElseThrow(() -> new IllegalStateException(name + " has ended")))
        .toList();
  }
}
