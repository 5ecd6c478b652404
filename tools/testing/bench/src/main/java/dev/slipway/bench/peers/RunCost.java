package dev.slipway.bench.peers;

import static dev.slipway.bench.harness.ResultTable.percentile;

import dev.slipway.bench.reconciler.TargetApiServer.Requests;
import java.time.Duration;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * What a piece of work cost one tool.
 *
 * @param settled false if the tool was still busy when the counting stopped
 */
record RunCost(
    long nanos, long processorNanos, long mebibytes, Requests requests, boolean settled) {
  /** The median of each figure, but the most writes and dry runs. */
  static RunCost typical(List<RunCost> samples) {
    return new RunCost(
        median(samples, RunCost::nanos),
        median(samples, RunCost::processorNanos),
        median(samples, RunCost::mebibytes),
        new Requests(
            median(samples, sample -> sample.requests.all()),
            most(samples, sample -> sample.requests.writes()),
            most(samples, sample -> sample.requests.dryRuns())),
        samples.stream().allMatch(RunCost::settled));
  }

  Duration time() {
    return Duration.ofNanos(nanos);
  }

  Duration processorTime() {
    return Duration.ofNanos(processorNanos);
  }

  private static long median(List<RunCost> samples, ToLongFunction<RunCost> figure) {
    return percentile(samples.stream().map(figure::applyAsLong).toList(), 50);
  }

  private static long most(List<RunCost> samples, ToLongFunction<RunCost> figure) {
    return samples.stream().mapToLong(figure).max().orElseThrow();
  }
}
