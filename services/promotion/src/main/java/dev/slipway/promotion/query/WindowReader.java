package dev.slipway.promotion.query;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.common.prometheus.QueryResult.Cause;
import dev.slipway.common.prometheus.Series;
import dev.slipway.model.Durations;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import dev.slipway.promotion.evidence.ErrorCount;
import dev.slipway.promotion.evidence.ReadingReason;
import dev.slipway.promotion.evidence.WindowResult.Counts;
import dev.slipway.promotion.evidence.WindowResult.Measure;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Reads one window. No call blocks, and what goes wrong comes as a reading without data.
 *
 * @param cursor that of the window just before, if there is one
 */
public record WindowReader(PrometheusClient prometheus, QueryWindow window, CounterCursor cursor) {
  /** Prometheus' own horizon for a series' last sample. */
  private static final Duration LOOKBACK = Duration.ofMinutes(5);

  /** A series that comes back after a gap this long before the Rollout is not taken for new. */
  private static final Duration LONGEST_GAP = Duration.ofHours(1);

  public CompletableFuture<ObjectiveReading> observe(
      Objective objective, QueryVariables canary, QueryVariables stable) {
    CompletableFuture<ObjectiveReading> own = observe(objective, canary);
    // A query that does not tell the tracks apart would find stable as bad as any canary.
    boolean comparable =
        objective.templates().stream()
            .anyMatch(each -> !fill(canary, each).equals(fill(stable, each)));
    return comparable ? own.thenCombine(observe(objective, stable), WindowReader::beside) : own;
  }

  /** Reads one track, as the canary. */
  public CompletableFuture<ObjectiveReading> observe(Objective objective, QueryVariables track) {
    Optional<String> lacking = track.lacking(objective);
    if (lacking.isPresent()) {
      String message = "${" + lacking.get() + "} has no value here";
      return missing(ReadingReason.NO_VALUE.because(message));
    }
    if (objective.query() != null) {
      return measure(fill(track, objective.query()));
    }
    String total = fill(track, requireNonNull(objective.total()));
    CompletableFuture<QueryResult> totals = samples(total);
    String bad = fill(track, requireNonNull(objective.bad()));
    CompletableFuture<QueryResult> bads = samples(bad);
    return totals.thenCompose(
        all ->
            increase(total, all, total, all)
                .thenCombine(
                    bads.thenCompose(some -> increase(bad, some, total, all)),
                    WindowReader::count));
  }

  /** Makes counts of the two increases, each of which was read as a measure. */
  private static ObjectiveReading count(ObjectiveReading total, ObjectiveReading bad) {
    if (total.seen() instanceof Measure all && bad.seen() instanceof Measure errors) {
      Counts counts = new Counts(ErrorCount.of(errors.canary(), all.canary()), ErrorCount.NONE);
      return new ObjectiveReading(counts, total.cursor().and(bad.cursor()), null);
    }
    return total.hasData() ? bad : total;
  }

  /** With nothing known of stable, the canary is judged alone. */
  private static ObjectiveReading beside(ObjectiveReading canary, ObjectiveReading stable) {
    if (canary.seen() instanceof Counts own && stable.seen() instanceof Counts other) {
      return new ObjectiveReading(
          new Counts(own.canary(), other.canary()), canary.cursor().and(stable.cursor()), null);
    }
    return canary.seen() instanceof Measure own && stable.seen() instanceof Measure other
        ? ObjectiveReading.of(new Measure(own.canary(), other.canary()))
        : canary;
  }

  private CompletableFuture<QueryResult> samples(String selector) {
    return prometheus.instant(range(selector, window.length().plus(LOOKBACK)), window.end());
  }

  private CompletableFuture<ObjectiveReading> increase(
      String selector, QueryResult samples, String total, QueryResult totals) {
    Set<Instant> baselines =
        totals instanceof QueryResult.Data data
            ? CounterIncrease.baselines(data.series(), window.floor())
            : Set.of();
    return withData(
        samples,
        series -> {
          Optional<Obstacle> unfit =
              notCounters(series).or(() -> notLive(series, selector.equals(total)));
          if (unfit.isPresent()) {
            return missing(unfit.get());
          }
          CounterIncrease counters = counters(selector, series, baselines);
          if (!counters.anyMayBeNew()) {
            return sum(selector, counters, List.of());
          }
          // To a Prometheus that has lost its data, every series is new, with a lifetime of counts.
          return hasHistory(
              total,
              counters.unseenFrom(),
              has -> has ? sumWithNewSeries(selector, counters) : sum(selector, counters, series));
        });
  }

  /** A series that the last reading did not see may have samples that were late for it. */
  private CounterIncrease counters(String selector, List<Series> series, Set<Instant> baselines) {
    Map<String, Long> counted = cursor.counted().get(CounterIncrease.key(selector));
    Instant oldest = Collections.max(List.of(window.floor(), window.start().minus(LOOKBACK)));
    return counted == null
        ? new CounterIncrease(series, Map.of(), window.start(), window.floor(), baselines)
        : new CounterIncrease(series, counted, oldest, window.floor(), baselines);
  }

  private CompletableFuture<ObjectiveReading> sumWithNewSeries(
      String selector, CounterIncrease counters) {
    Duration past = Duration.between(window.rolloutStart(), counters.unseenFrom()).abs();
    return ask(
        "last_over_time(" + range(selector, past.plus(LONGEST_GAP)) + ")",
        counters.unseenFrom(),
        older -> sum(selector, counters, older));
  }

  private static CompletableFuture<ObjectiveReading> sum(
      String selector, CounterIncrease counters, List<Series> older) {
    double sum = counters.increase(older.stream().map(CounterIncrease::identity).collect(toSet()));
    CounterCursor next = new CounterCursor(Map.of(CounterIncrease.key(selector), counters.next()));
    return completedFuture(new ObjectiveReading(new Measure(sum, null), next, null));
  }

  /** Whether Prometheus had samples just before that time. Pushed metrics have no up series. */
  private CompletableFuture<ObjectiveReading> hasHistory(
      String total, Instant time, Function<Boolean, CompletableFuture<ObjectiveReading>> next) {
    Instant then = time.minus(window.freshness());
    String metric = total.indexOf('{') > 0 ? total.substring(0, total.indexOf('{')) : total;
    return ask(
        "count(up)",
        then,
        targets ->
            targets.isEmpty()
                ? ask("count(" + metric + ")", then, any -> next.apply(!any.isEmpty()))
                : next.apply(true));
  }

  private static Optional<Obstacle> notCounters(List<Series> all) {
    for (Series series : all) {
      for (Series.Sample sample : series.samples()) {
        double value = sample.value();
        if (!Double.isFinite(value) || value < 0) {
          Cause cause =
              Double.isNaN(value)
                  ? Cause.NAN
                  : Double.isInfinite(value) ? Cause.INFINITE : Cause.BAD_QUERY;
          return Optional.of(cause.because("a sample is " + value + ", which no counter is"));
        }
      }
    }
    return Optional.empty();
  }

  /** Counters of errors may well not exist. */
  private Optional<Obstacle> notLive(List<Series> all, boolean isTotal) {
    if (!isTotal) {
      return Optional.empty();
    }
    if (all.isEmpty()) {
      return Optional.of(Cause.EMPTY.because("total selects no series"));
    }
    Instant oldest = window.end().minus(freshness());
    return all.stream().anyMatch(series -> series.last().time().isAfter(oldest))
        ? Optional.empty()
        : Optional.of(stale());
  }

  private CompletableFuture<ObjectiveReading> measure(String query) {
    return prometheus
        .instant(query, window.end())
        .thenApply(QueryResult::single)
        .thenCompose(answer -> withData(answer, one -> ifFresh(query, one.get(0).last().value())));
  }

  /** A query also has a value on samples that are minutes old, or with "or vector(0)" on none. */
  private CompletableFuture<ObjectiveReading> ifFresh(String query, double value) {
    var result = completedFuture(ObjectiveReading.of(new Measure(value, null)));
    // A bare name within a query is often a recording rule, which may be slower than the readings.
    List<String> selectors =
        QueryTemplate.selectors(query).stream()
            .filter(each -> each.contains("{") || each.equals(query))
            .toList();
    if (selectors.isEmpty()) {
      return result;
    }
    return ask(
        selectors.stream()
            .map(selector -> "count(last_over_time(" + range(selector, freshness()) + "))")
            .collect(joining(" or ")),
        window.end(),
        fresh -> fresh.isEmpty() ? missing(stale()) : result);
  }

  private Obstacle stale() {
    String span = Durations.format(freshness());
    return Cause.STALE.because("there is no sample from the window's last " + span);
  }

  private static CompletableFuture<ObjectiveReading> missing(Obstacle why) {
    return completedFuture(ObjectiveReading.missing(why));
  }

  private Duration freshness() {
    return Collections.min(List.of(window.length(), window.freshness()));
  }

  private CompletableFuture<ObjectiveReading> ask(
      String query,
      Instant time,
      Function<List<Series>, CompletableFuture<ObjectiveReading>> next) {
    return prometheus.instant(query, time).thenCompose(answer -> withData(answer, next));
  }

  private static CompletableFuture<ObjectiveReading> withData(
      QueryResult answer, Function<List<Series>, CompletableFuture<ObjectiveReading>> next) {
    return answer instanceof QueryResult.Failed failed
        ? missing(failed.cause().because(failed.message()))
        : next.apply(((QueryResult.Data) answer).series());
  }

  private String fill(QueryVariables track, String template) {
    return track.fill(template, window.length());
  }

  private static String range(String selector, Duration length) {
    return selector + "[" + length.toMillis() + "ms]";
  }
}
