package dev.slipway.pools.scale;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.common.prometheus.Series.Sample;
import dev.slipway.model.kinds.pool.MachinePoolStatus.Signal;
import dev.slipway.model.kinds.pool.PoolAutoscaler;
import dev.slipway.pools.scale.ScaledPool.Member;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Asks now for the members that the pool needed a little later on earlier days. */
final class CpuForecast {
  static final String NAME = "cpuForecast";
  static final int DAYS = 7;

  /** How long a forecast is used. */
  static final Duration PERIOD = Duration.ofMinutes(5);

  private static final int FEWEST_DAYS = 3;
  private static final int MOST_STEPS = 60;

  private CpuForecast() {}

  static CompletableFuture<Signal> read(
      PrometheusClient queries,
      PoolAutoscaler spec,
      double target,
      List<MembershipPeriod> memberships,
      Instant now) {
    Duration ahead = PERIOD.plusSeconds(spec.cooldownPeriod());
    List<CompletableFuture<QueryResult>> days =
        IntStream.rangeClosed(1, DAYS)
            .mapToObj(
                ago -> load(queries, spec, memberships, now.minus(Duration.ofDays(ago)), ahead))
            .toList();
    return SizeRecommendations.all(days).thenApply(answers -> of(answers, target));
  }

  /**
   * The greater of two peaks: the median day's, which one odd day does not move, and that of a week
   * ago.
   *
   * @param days the pool's whole load at this time of day, from yesterday back
   */
  private static Signal of(List<QueryResult> days, double target) {
    for (QueryResult day : days) {
      if (day instanceof QueryResult.Failed failure) {
        return SizeRecommendations.missing(NAME, failure);
      }
    }
    List<OptionalDouble> peaks = days.stream().map(day -> peak((QueryResult.Data) day)).toList();
    double[] known = peaks.stream().flatMapToDouble(OptionalDouble::stream).sorted().toArray();
    if (known.length < FEWEST_DAYS) {
      String note = "it needs %s days of history, and has %s".formatted(FEWEST_DAYS, known.length);
      return new Signal(NAME, null, null, null, note);
    }
    double daily = known[known.length / 2];
    double weekly = peaks.get(DAYS - 1).orElse(0);
    return weekly > daily
        ? SizeRecommendations.shared(NAME, weekly, target, "as a week ago")
        : SizeRecommendations.shared(
            NAME, daily, target, "as on the median of " + known.length + " days");
  }

  private static CompletableFuture<QueryResult> load(
      PrometheusClient queries,
      PoolAutoscaler spec,
      List<MembershipPeriod> memberships,
      Instant start,
      Duration ahead) {
    Instant end = start.plus(ahead);
    List<Member> members = MembershipPeriod.between(memberships, start, end);
    if (members.isEmpty()) {
      return completedFuture(new QueryResult.Data(List.of()));
    }
    int stepSec = Math.max(60, (int) ahead.toSeconds() / MOST_STEPS);
    String each =
        new MemberPromQl(spec.nodeLabel(), members, Math.max(spec.windowSec(), stepSec)).cpu();
    // The comparison drops a member's NaN, which would spoil the sum.
    return queries.range("sum((" + each + ") >= 0)", start, end, Duration.ofSeconds(stepSec));
  }

  private static OptionalDouble peak(QueryResult.Data day) {
    return day.series().stream()
        .flatMap(series -> series.samples().stream())
        .mapToDouble(Sample::value)
        .filter(SizeRecommendations::usable)
        .max();
  }
}
