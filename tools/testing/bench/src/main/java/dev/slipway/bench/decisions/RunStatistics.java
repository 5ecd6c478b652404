package dev.slipway.bench.decisions;

import dev.slipway.bench.decisions.CanaryRules.Run;
import dev.slipway.promotion.rollout.RolloutReplay.Ending;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The outcomes of one canary rule, over all runs of one traffic pattern. */
record RunStatistics(List<Run> all) {
  static RunStatistics of(int count, IntFunction<Run> run) {
    return new RunStatistics(IntStream.range(0, count).parallel().mapToObj(run).toList());
  }

  double percent(Ending ending) {
    return 100.0 * all.stream().filter(run -> run.ending() == ending).count() / all.size();
  }

  double failedRequests() {
    return all.stream().mapToDouble(Run::failedRequests).average().orElseThrow();
  }

  double minutes() {
    return all.stream().mapToLong(Run::seconds).average().orElseThrow() / 60;
  }

  String endings() {
    return String.format(
        Locale.ROOT,
        "%.2f / %.2f; %.1f",
        percent(Ending.PROMOTED),
        percent(Ending.REJECTED),
        minutes());
  }

  String summary() {
    return endings() + "; " + Math.round(failedRequests());
  }
}
