package dev.slipway.bench.cli;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.harness.SimulatedSite;
import dev.slipway.bench.harness.Tasks;
import java.time.Duration;
import java.util.List;

/** How long a person waits for {@code slipway get}. */
public final class CliBenchmark implements Benchmark {
  private static final Duration TARGET = Duration.ofMillis(500);

  @Override
  public String name() {
    return "cli";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    int calls = settings.number("calls", 21);
    try (SimulatedSite site = new SimulatedSite(settings.product())) {
      site.start(5);
      Duration get = median(site, calls, "get", "hosts");
      table.row(
          "`slipway get hosts`, 10 of them",
          ResultTable.time(get),
          "`slipway --version`: " + ResultTable.time(median(site, calls, "--version")),
          "under " + ResultTable.time(TARGET),
          get.compareTo(TARGET) < 0);
    }
    table.note("From the start of the process to its end, as the median of " + calls + " calls.");
  }

  /** The first half of the calls is a warm-up, and is not counted. */
  private static Duration median(SimulatedSite site, int calls, String... arguments)
      throws Exception {
    List<Duration> times = Tasks.timeEach(2 * calls, () -> site.slipway(arguments));
    return ResultTable.percentile(times.subList(calls, 2 * calls), 50);
  }
}
