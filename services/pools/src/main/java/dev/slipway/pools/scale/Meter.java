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
record Meter(String name, Reading reading) {
  /** Returns at once. A failed query is a signal with missing data. */
  interface Reading {
    CompletableFuture<Signal> take(PrometheusClient queries, ScaledPool pool, Instant now);
  }

  /** Those of the present load, in the order of the spec. */
  static List<Meter> of(ScalingSignals signals) {
    List<Meter> meters = new ArrayList<>();
    signals.cpu().ifPresent(cpu -> meters.add(cpu(cpu.target())));
    if (signals.loadBalancingUtilization() != null) {
      meters.add(loadBalancing(signals.loadBalancingUtilization()));
    }
    signals.metrics().forEach(metric -> meters.add(metric(metric)));
    return meters;
  }

  // Two exporters on one host tell of the same processors.
  private static Meter cpu(double target) {
    return perMember(
        "cpuUtilization",
        target,
        pool -> new PromQl(pool).cpu(),
        (series, pool) -> Loads.byNode(series, pool, Math::max));
  }

  private static Meter loadBalancing(LoadBalancing signal) {
    return perMember(
        "loadBalancingUtilization",
        signal.target(),
        pool -> new PromQl(pool).loadBalancing(signal, pool),
        Loads::byNodeOrMean);
  }

  private static Meter metric(Metric metric) {
    String filter = PromQl.filter(metric);
    String name = "metric/" + metric.name() + (filter.isEmpty() ? "" : "{" + filter + "}");
    if (metric.targetValue() != null) {
      return perMember(
          name,
          metric.targetValue(),
          pool -> new PromQl(pool).perMember(metric),
          (series, pool) -> Loads.byNode(series, pool, Double::sum));
    }
    double share = Objects.requireNonNull(metric.singleInstanceAssignment());
    return new Meter(
        name,
        (queries, pool, now) ->
            queries
                .instant(new PromQl(pool).total(metric), now)
                .thenApply(QueryResult::single)
                .thenApply(
                    judge(
                        name,
                        series ->
                            Signals.shared(name, series.get(0).last().value(), share, null))));
  }

  private static Meter perMember(
      String name,
      double target,
      Function<ScaledPool, String> query,
      BiFunction<List<Series>, ScaledPool, Map<String, Double>> loads) {
    return new Meter(
        name,
        (queries, pool, now) ->
            pool.members().isEmpty()
                ? completedFuture(Signals.perMember(name, target, Map.of(), pool, now))
                : queries
                    .instant(query.apply(pool), now)
                    .thenApply(
                        judge(
                            name,
                            series ->
                                Signals.perMember(
                                    name, target, loads.apply(series, pool), pool, now))));
  }

  private static Function<QueryResult, Signal> judge(
      String name, Function<List<Series>, Signal> data) {
    return answer ->
        answer instanceof QueryResult.Failed failure
            ? Signals.missing(name, failure)
            : data.apply(((QueryResult.Data) answer).series());
  }
}
