package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.promotion.query.CounterCursor;
import dev.slipway.promotion.query.MetricHistoryReader;
import dev.slipway.promotion.query.ObjectiveReading;
import dev.slipway.promotion.query.QueryValidator;
import dev.slipway.promotion.query.QueryVariables;
import dev.slipway.promotion.query.QueryWindow;
import dev.slipway.promotion.query.WindowReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Reads every objective on every target once, without blocking. */
record RoundReader(PrometheusClient prometheus, RolloutState state, RolloutSpec spec) {
  private static final int CHECKS_AT_ONCE = 4;

  CompletableFuture<AnalysisRound> read(Instant rolloutStart, Instant now) {
    PromotionPolicySpec policy = requireNonNull(state.policy());
    StepAnalysis analysis = requireNonNull(state.analysis());
    Instant end = now.minus(policy.queryDelay());
    Map<ObjectiveCheck, ObjectiveReading> results = new ConcurrentHashMap<>();
    CompletableFuture<?>[] chains = new CompletableFuture<?>[CHECKS_AT_ONCE];
    Arrays.fill(chains, completedFuture(0));
    List<ObjectiveCheck> checks = state.checks(spec);
    for (int i = 0; i < checks.size(); i++) {
      ObjectiveCheck check = checks.get(i);
      Instant start = analysis.windowStart(check, end, policy.interval());
      QueryWindow window =
          new QueryWindow(start, end, analysis.startedAt(), rolloutStart, policy.interval());
      chains[i % CHECKS_AT_ONCE] =
          chains[i % CHECKS_AT_ONCE]
              .thenCompose(unused -> read(check, window))
              .thenAccept(reading -> results.put(check, reading));
    }
    return CompletableFuture.allOf(chains)
        .thenApply(unused -> new AnalysisRound(analysis.readUntil(), end, results));
  }

  /** A step's first reading also validates the queries. Stable's baseline is read when due. */
  private CompletableFuture<ObjectiveReading> read(ObjectiveCheck check, QueryWindow window) {
    StepAnalysis analysis = requireNonNull(state.analysis());
    Objective objective = check.objective();
    QueryVariables canary = QueryVariables.canary(spec.clusterRef(), check.target());
    QueryVariables stable = QueryVariables.stable(spec.clusterRef(), check.target());
    CounterCursor last = analysis.cursors().get(check.key());
    boolean goesOn = last != null && analysis.evidenceOf(check).until().equals(window.start());
    CompletableFuture<ObjectiveReading> read =
        new WindowReader(prometheus, window, goesOn ? requireNonNull(last) : CounterCursor.NONE)
            .observe(objective, canary, stable);
    if (last == null) {
      QueryValidator validator = new QueryValidator(prometheus, window.end(), objective);
      read = read.thenCompose(reading -> validated(reading, validator, canary, stable));
    }
    return objective.counted() && state.historyOf(check).needsBaseline(window.end())
        ? read.thenCompose(reading -> withBaseline(reading, objective, canary, stable, window))
        : read;
  }

  private CompletableFuture<ObjectiveReading> withBaseline(
      ObjectiveReading reading,
      Objective objective,
      QueryVariables canary,
      QueryVariables stable,
      QueryWindow window) {
    if (!reading.hasData()) {
      return completedFuture(reading);
    }
    Duration interval = requireNonNull(state.policy()).interval();
    var history = new MetricHistoryReader(prometheus, interval, window.end());
    // A Fleet's last stage leaves no cluster to compare with, so its own past stands in.
    boolean alone = state.ofStage() && stable.lacking(objective).isPresent();
    return (alone
            ? new MetricHistoryReader(prometheus, interval, window.rolloutStart())
                .read(objective, canary)
            : history.read(objective, stable))
        .thenApply(
            windows ->
                windows.fault() == null
                    ? reading.with(history.learn(objective, windows))
                    : ObjectiveReading.missing(windows.fault()));
  }

  private static CompletableFuture<ObjectiveReading> validated(
      ObjectiveReading reading,
      QueryValidator check,
      QueryVariables canary,
      QueryVariables stable) {
    if (!reading.hasData() && !reading.isEmpty()) {
      return completedFuture(reading);
    }
    return (reading.hasData() ? check.ofLiveCanary(canary, stable) : check.names(canary))
        .thenApply(fault -> fault.map(ObjectiveReading::missing).orElse(reading));
  }
}
