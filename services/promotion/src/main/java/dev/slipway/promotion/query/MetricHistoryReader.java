package dev.slipway.promotion.query;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.promotion.evidence.ErrorCount;
import dev.slipway.promotion.evidence.StableBaseline;
import dev.slipway.promotion.evidence.WindowResult;
import dev.slipway.promotion.evidence.WindowResult.Counts;
import dev.slipway.promotion.evidence.WindowResult.Measure;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a track's last day, window by window. No call blocks. */
public record MetricHistoryReader(PrometheusClient prometheus, Duration interval, Instant end) {
  private static final Duration DAY = Duration.ofDays(1);

  /** Prometheus refuses a range of more than 11,000 points. */
  private static final int MOST_WINDOWS = 10_000;

  /** If a day is too much for Prometheus, an eighth is asked for, and then an eighth of that. */
  private static final List<Integer> PARTS = List.of(1, 8, 64);

  /**
   * The windows that had data, by their end.
   *
   * @param fault why there are none, if Prometheus did not say
   */
  public record Windows(NavigableMap<Instant, WindowResult> byEnd, @Nullable Obstacle fault) {}

  public CompletableFuture<Windows> read(Objective objective, QueryVariables track) {
    return track.lacking(objective).isPresent()
        ? completedFuture(new Windows(new TreeMap<>(), null))
        : read(objective, track, 0);
  }

  /** For a counted objective. */
  public StableBaseline learn(Objective objective, Windows windows) {
    return StableBaseline.of(
        windows.byEnd().values().stream().map(seen -> ((Counts) seen).canary()).toList(),
        interval,
        requireNonNull(objective.max()),
        end);
  }

  private CompletableFuture<Windows> read(Objective objective, QueryVariables track, int attempt) {
    long windows = Math.min(MOST_WINDOWS, DAY.dividedBy(interval)) / PARTS.get(attempt);
    Instant start = end.minus(interval.multipliedBy(Math.max(0, windows - 1)));
    Function<String, CompletableFuture<QueryResult>> range =
        query -> prometheus.range(query, start, end, interval);
    CompletableFuture<Windows> read =
        objective.query() != null
            ? range
                .apply(track.fill(objective.query(), interval))
                .thenApply(answer -> windows(answer, (time, value) -> new Measure(value, null)))
            : range
                .apply(increase(track, objective.total()))
                .thenCombine(
                    range.apply(increase(track, objective.bad())), MetricHistoryReader::counts);
    return read.thenCompose(
        found ->
            found.fault() == null || attempt == PARTS.size() - 1
                ? completedFuture(found)
                : read(objective, track, attempt + 1));
  }

  /**
   * PromQL's increase() extrapolates, which would make steady errors scatter. This leaves out the
   * window in which a series begins or resets. The label keeps metrics apart that share all others.
   */
  private String increase(QueryVariables track, @Nullable String template) {
    String selector = track.fill(requireNonNull(template), interval);
    String named = "label_replace(%s, \"slipway_metric\", \"$1\", \"__name__\", \"(.*)\")";
    return "sum(%s - %s >= 0)"
        .formatted(
            named.formatted(selector),
            named.formatted(selector + " offset " + interval.toMillis() + "ms"));
  }

  private static Windows counts(QueryResult total, QueryResult bad) {
    if (bad instanceof QueryResult.Failed failed) {
      return failed(failed);
    }
    NavigableMap<Instant, Double> errors = values((QueryResult.Data) bad);
    return windows(
        total,
        (time, all) ->
            new Counts(ErrorCount.of(errors.getOrDefault(time, 0.0), all), ErrorCount.NONE));
  }

  private static Windows windows(
      QueryResult answer, BiFunction<Instant, Double, WindowResult> seen) {
    if (answer instanceof QueryResult.Failed failed) {
      return failed(failed);
    }
    NavigableMap<Instant, WindowResult> byEnd = new TreeMap<>();
    values((QueryResult.Data) answer)
        .forEach((time, value) -> byEnd.put(time, seen.apply(time, value)));
    return new Windows(byEnd, null);
  }

  /** A time with several values has none, as in a reading. */
  private static NavigableMap<Instant, Double> values(QueryResult.Data data) {
    NavigableMap<Instant, Double> values = new TreeMap<>();
    data.series().stream()
        .flatMap(series -> series.samples().stream())
        .forEach(sample -> values.merge(sample.time(), sample.value(), (one, other) -> Double.NaN));
    values.values().removeIf(value -> !Double.isFinite(value));
    return values;
  }

  private static Windows failed(QueryResult.Failed failed) {
    return new Windows(
        new TreeMap<>(),
        failed.cause().because("stable's past cannot be read: " + failed.message()));
  }
}
