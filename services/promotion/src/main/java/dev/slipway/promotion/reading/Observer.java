package dev.slipway.promotion.reading;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.common.prometheus.QueryResult.Cause;
import dev.slipway.common.prometheus.Series;
import dev.slipway.model.Durations;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import dev.slipway.promotion.evidence.Observation.Counts;
import dev.slipway.promotion.evidence.Observation.Measure;
import dev.slipway.promotion.evidence.Observation.Missing;
import dev.slipway.promotion.evidence.Tally;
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
 * Reads one window. No call blocks, and what goes wrong comes as a {@link Missing}.
 *
 * @param bookmark that of the window just before, if there is one
 */
public record Observer(PrometheusClient prometheus, Window window, Bookmark bookmark) {
  /** Prometheus' own horizon for a series' last sample. */
  private static final Duration LOOKBACK = Duration.ofMinutes(5);

  /** A series that comes back after a gap this long before the Rollout is not taken for new. */
  private static final Duration LONGEST_GAP = Duration.ofHours(1);

  /** A number, or why there is none. */
  private record Result(double value, Bookmark bookmark, Optional<Missing> missing) {
    static Result of(double value) {
      return new Result(value, Bookmark.NONE, Optional.empty());
    }

    static Result none(Cause cause, String message) {
      return new Result(0, Bookmark.NONE, Optional.of(Observer.missing(cause, message)));
    }
  }

  public CompletableFuture<Readout> observe(
      Objective objective, Variables canary, Variables stable) {
    CompletableFuture<Readout> own = observe(objective, canary);
    // A query that does not tell the tracks apart would find stable as bad as any canary.
    boolean comparable =
        objective.templates().stream()
            .anyMatch(each -> !fill(canary, each).equals(fill(stable, each)));
    return comparable ? own.thenCombine(observe(objective, stable), Observer::beside) : own;
  }

  /** Reads one track, as the canary. */
  public CompletableFuture<Readout> observe(Objective objective, Variables track) {
    Optional<String> lacking = track.lacking(objective);
    if (lacking.isPresent()) {
      return completedFuture(
          Readout.of(
              new Missing(
                  "NoValue",
                  "${" + lacking.get() + "} has no value here",
                  "An Application has ${pods} and ${namespace}; a MachinePool has ${nodes}.")));
    }
    if (objective.query() != null) {
      return measure(fill(track, objective.query()))
          .thenApply(
              result ->
                  Readout.of(
                      result.missing().isPresent()
                          ? result.missing().get()
                          : new Measure(result.value(), null)));
    }
    String total = fill(track, requireNonNull(objective.total()));
    CompletableFuture<QueryResult> totals = samples(total);
    String bad = fill(track, requireNonNull(objective.bad()));
    CompletableFuture<QueryResult> bads = samples(bad);
    return totals.thenCompose(
        all ->
            increase(total, all, total, all)
                .thenCombine(
                    bads.thenCompose(some -> increase(bad, some, total, all)), Observer::count));
  }

  static Missing missing(Cause cause, String message) {
    return new Missing(cause.reason(), message, cause.advice());
  }

  private static Readout count(Result total, Result bad) {
    Optional<Missing> missing = total.missing().or(bad::missing);
    return missing.isPresent()
        ? Readout.of(missing.get())
        : new Readout(
            new Counts(Tally.of(bad.value(), total.value()), Tally.NONE),
            total.bookmark().and(bad.bookmark()),
            null);
  }

  /** With nothing known of stable, the canary is judged alone. */
  private static Readout beside(Readout canary, Readout stable) {
    if (canary.seen() instanceof Counts own && stable.seen() instanceof Counts other) {
      return new Readout(
          new Counts(own.canary(), other.canary()), canary.bookmark().and(stable.bookmark()), null);
    }
    return canary.seen() instanceof Measure own && stable.seen() instanceof Measure other
        ? Readout.of(new Measure(own.canary(), other.canary()))
        : canary;
  }

  private CompletableFuture<QueryResult> samples(String selector) {
    return prometheus.instant(range(selector, window.length().plus(LOOKBACK)), window.end());
  }

  private CompletableFuture<Result> increase(
      String selector, QueryResult samples, String total, QueryResult totals) {
    Set<Instant> baselines =
        totals instanceof QueryResult.Data data
            ? Counters.baselines(data.series(), window.floor())
            : Set.of();
    return withData(
        samples,
        series -> {
          Optional<Result> unfit =
              notCounters(series).or(() -> notLive(series, selector.equals(total)));
          if (unfit.isPresent()) {
            return completedFuture(unfit.get());
          }
          Counters counters = counters(selector, series, baselines);
          if (!counters.anyMayBeNew()) {
            return sum(selector, counters, List.of());
          }
          // To a Prometheus that has lost its data, every series is new, with a lifetime of counts.
          return hasAPast(
              total,
              counters.unseenFrom(),
              has -> has ? sumWithBirths(selector, counters) : sum(selector, counters, series));
        });
  }

  /** A series that the last reading did not see may have samples that were late for it. */
  private Counters counters(String selector, List<Series> series, Set<Instant> baselines) {
    Map<String, Long> counted = bookmark.counted().get(Counters.key(selector));
    Instant oldest = Collections.max(List.of(window.floor(), window.start().minus(LOOKBACK)));
    return counted == null
        ? new Counters(series, Map.of(), window.start(), window.floor(), baselines)
        : new Counters(series, counted, oldest, window.floor(), baselines);
  }

  private CompletableFuture<Result> sumWithBirths(String selector, Counters counters) {
    Duration past = Duration.between(window.rolloutStart(), counters.unseenFrom()).abs();
    return ask(
        "last_over_time(" + range(selector, past.plus(LONGEST_GAP)) + ")",
        counters.unseenFrom(),
        older -> sum(selector, counters, older));
  }

  private static CompletableFuture<Result> sum(
      String selector, Counters counters, List<Series> older) {
    return completedFuture(
        new Result(
            counters.increase(older.stream().map(Counters::identity).collect(toSet())),
            new Bookmark(Map.of(Counters.key(selector), counters.next())),
            Optional.empty()));
  }

  /** Whether Prometheus held samples a scrape before that time. Pushed metrics come with no up. */
  private CompletableFuture<Result> hasAPast(
      String total, Instant time, Function<Boolean, CompletableFuture<Result>> next) {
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

  private static Optional<Result> notCounters(List<Series> all) {
    return all.stream()
        .flatMap(series -> series.samples().stream())
        .map(Series.Sample::value)
        .filter(value -> !Double.isFinite(value) || value < 0)
        .findFirst()
        .map(
            value ->
                Result.none(
                    value.isNaN()
                        ? Cause.NAN
                        : value.isInfinite() ? Cause.INFINITE : Cause.BAD_QUERY,
                    "a sample is " + value + ", which no counter is"));
  }

  /** Counters of errors may well not exist. */
  private Optional<Result> notLive(List<Series> all, boolean isTotal) {
    if (!isTotal) {
      return Optional.empty();
    }
    if (all.isEmpty()) {
      return Optional.of(Result.none(Cause.EMPTY, "total selects no series"));
    }
    Instant oldest = window.end().minus(freshness());
    return all.stream().anyMatch(series -> series.last().time().isAfter(oldest))
        ? Optional.empty()
        : Optional.of(stale());
  }

  private CompletableFuture<Result> measure(String query) {
    return prometheus
        .instant(query, window.end())
        .thenCompose(
            answer ->
                withData(
                    answer.single(), one -> ifFresh(query, Result.of(one.get(0).last().value()))));
  }

  /** A query also has a value on samples that are minutes old, or with "or vector(0)" on none. */
  private CompletableFuture<Result> ifFresh(String query, Result result) {
    // A bare name within a query is often a recording rule, which may be slower than the readings.
    List<String> selectors =
        QueryTemplate.selectors(query).stream()
            .filter(each -> each.contains("{") || each.equals(query))
            .toList();
    if (selectors.isEmpty()) {
      return completedFuture(result);
    }
    return ask(
        selectors.stream()
            .map(selector -> "count(last_over_time(" + range(selector, freshness()) + "))")
            .collect(joining(" or ")),
        window.end(),
        fresh -> completedFuture(fresh.isEmpty() ? stale() : result));
  }

  private Result stale() {
    return Result.none(
        Cause.STALE, "there is no sample from the window's last " + Durations.format(freshness()));
  }

  private Duration freshness() {
    return window.freshness().compareTo(window.length()) < 0 ? window.freshness() : window.length();
  }

  private CompletableFuture<Result> ask(
      String query, Instant time, Function<List<Series>, CompletableFuture<Result>> next) {
    return prometheus.instant(query, time).thenCompose(answer -> withData(answer, next));
  }

  private static CompletableFuture<Result> withData(
      QueryResult answer, Function<List<Series>, CompletableFuture<Result>> next) {
    return answer instanceof QueryResult.Failed failed
        ? completedFuture(Result.none(failed.cause(), failed.message()))
        : next.apply(((QueryResult.Data) answer).series());
  }

  private String fill(Variables track, String template) {
    return track.fill(template, window.length());
  }

  private static String range(String selector, Duration length) {
    return selector + "[" + length.toMillis() + "ms]";
  }
}
