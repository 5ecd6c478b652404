package dev.slipway.pools.scale;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.common.prometheus.Series;
import dev.slipway.model.kinds.pool.MachinePoolStatus.Signal;
import dev.slipway.model.kinds.pool.ScalingSignals;
import dev.slipway.model.kinds.pool.ScalingSignals.LoadBalancing;
import dev.slipway.model.kinds.pool.ScalingSignals.Metric;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A signal that is read from Prometheus. */
record SignalQuery(String name, Reading reading) {
  /** Returns at once. A failed query is a signal with missing data. */
  interface Reading {
    CompletableFuture<Signal> take(PrometheusClient queries, ScaledPool pool, Instant now);
  }

  /** Those of the present load, in the order of the spec. */
  static List<SignalQuery> of(ScalingSignals signals) {
    List<SignalQuery> all = new ArrayList<>();
    signals.cpu().ifPresent(cpu -> all.add(cpu(cpu.target())));
    if (signals.loadBalancingUtilization() != null) {
      all.add(loadBalancing(signals.loadBalancingUtilization()));
    }
    signals.metrics().forEach(metric -> all.add(metric(metric)));
    return all;
  }

  // Two exporters on one host report the same processors, so their loads do not add up.
  private static SignalQuery cpu(double target) {
    return perMember(
        "cpuUtilization",
        target,
        pool -> new MemberPromQl(pool).cpu(),
        (series, pool) -> NodeLoads.byNode(series, pool, Math::max));
  }

  private static SignalQuery loadBalancing(LoadBalancing signal) {
    return perMember(
        "loadBalancingUtilization",
        signal.target(),
        pool -> new MemberPromQl(pool).loadBalancing(signal, pool),
        NodeLoads::byNodeOrMean);
  }

  private static SignalQuery metric(Metric metric) {
    String filter = MemberPromQl.filter(metric);
    String name = "metric/" + metric.name() + (filter.isEmpty() ? "" : "{" + filter + "}");
    if (metric.targetValue() != null) {
      return perMember(
          name,
          metric.targetValue(),
          pool -> new MemberPromQl(pool).perMember(metric),
          (series, pool) -> NodeLoads.byNode(series, pool, Double::sum));
    }
    double share = Objects.requireNonNull(metric.singleInstanceAssignment());
    Function<QueryResult, Signal> judge =
        judge(
            name,
            series -> SizeRecommendations.shared(name, series.get(0).last().value(), share, null));
    return new SignalQuery(
        name,
        (queries, pool, now) ->
            queries
                .instant(new MemberPromQl(pool).total(metric), now)
                .thenApply(QueryResult::single)
                .thenApply(judge));
  }

  private static SignalQuery perMember(
      String name,
      double target,
      Function<ScaledPool, String> query,
      BiFunction<List<Series>, ScaledPool, Map<String, Double>> loads) {
    return new SignalQuery(
        name,
        (queries, pool, now) -> {
          Function<List<Series>, Signal> signal =
              series ->
                  SizeRecommendations.perMember(name, target, loads.apply(series, pool), pool, now);
          return pool.members().isEmpty()
              ? completedFuture(signal.apply(List.of()))
              : queries.instant(query.apply(pool), now).thenApply(judge(name, signal));
        });
  }

  private static Function<QueryResult, Signal> judge(
      String name, Function<List<Series>, Signal> data) {
    return answer ->
        answer instanceof QueryResult.Failed failure
            ? SizeRecommendations.missing(name, failure)
            : data.apply(((QueryResult.Data) answer).series());
  }
}
