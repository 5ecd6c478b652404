package dev.slipway.bench.scale;

import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.harness.Tasks;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** What each call took on one site, in the order of the calls. */
final class DoorTimes {
  private static final int REPEATS = 3;

  final Map<String, Duration> times = new LinkedHashMap<>();

  /** Negative unless it was measured. */
  long poolRuns = -1;

  /** For a call that changes something. */
  void once(String name, CostMeter.Work call) throws Exception {
    long start = System.nanoTime();
    call.run();
    note(name, Duration.ofNanos(System.nanoTime() - start));
  }

  /** For a call that only reads: the median of a few. */
  void repeated(String name, Callable<?> call) throws Exception {
    note(name, ResultTable.percentile(Tasks.timeEach(REPEATS, call), 50));
  }

  private void note(String name, Duration time) {
    times.put(name, time);
    System.err.println(name + ": " + ResultTable.time(time));
  }
}
