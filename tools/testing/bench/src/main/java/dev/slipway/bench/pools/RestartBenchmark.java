package dev.slipway.bench.pools;

import static dev.slipway.bench.harness.ResultTable.ratio;
import static dev.slipway.bench.harness.ResultTable.rounded;
import static dev.slipway.bench.harness.ResultTable.time;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Restarts a large pool and a small one of simulated servers, also with another build. */
public final class RestartBenchmark implements Benchmark {
  private static final double LEAST_SPEEDUP = 10;
  private static final double MOST_GROWTH = 1.5;

  private record Pair(PoolRestart large, PoolRestart small) {
    double growth() {
      return ratio(large.processorForEach(), small.processorForEach());
    }

    String processor() {
      return "%s and %s, %s times"
          .formatted(
              time(large.processorForEach()), time(small.processorForEach()), rounded(growth()));
    }
  }

  @Override
  public String name() {
    return "restart";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table)
      throws IOException, InterruptedException {
    int members = settings.number("members", 60);
    int unavailable = settings.number("unavailable", 20);
    int few = settings.number("few", 6);
    // The same share, so that both pools go in as many batches.
    int fewUnavailable = Math.max(1, few * unavailable / members);
    String other = settings.text("baseline", "");

    Pair ours = measure(settings.product(), members, unavailable, few, fewUnavailable);
    @Nullable Pair theirs =
        other.isEmpty()
            ? null
            : measure(Path.of(other).toAbsolutePath(), members, unavailable, few, fewUnavailable);

    String large = "Restart %d members, %d at a time".formatted(members, unavailable);
    if (theirs == null) {
      table.row(large, time(ours.large().time()), "");
    } else {
      double speedup = ratio(theirs.large().time(), ours.large().time());
      table.row(
          large,
          time(ours.large().time()) + ", " + rounded(speedup) + " times as fast",
          time(theirs.large().time()),
          "10 times",
          speedup >= LEAST_SPEEDUP);
    }
    table.row(
        "Restart %d members, %d at a time".formatted(few, fewUnavailable),
        time(ours.small().time()),
        theirs == null ? "" : time(theirs.small().time()));
    table.row(
        "Processor time for each member, of %d and of %d".formatted(members, few),
        ours.processor(),
        theirs == null ? "" : theirs.processor(),
        "1.5 times",
        ours.growth() <= MOST_GROWTH);
    table.note(
        "Each pool has a new site. Processor time is that of the services, without the JVM's compiler threads.");
  }

  private static Pair measure(
      Path product, int members, int unavailable, int few, int fewUnavailable)
      throws IOException, InterruptedException {
    return new Pair(
        PoolRestart.measure(product, members, unavailable),
        PoolRestart.measure(product, few, fewUnavailable));
  }
}
