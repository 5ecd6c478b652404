package dev.slipway.promotion.query;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.prometheus.Series;
import dev.slipway.common.prometheus.Series.Sample;
import dev.slipway.model.Digests;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes the differences of one selector's raw counters. Each series goes on from its last counted
 * sample, so one that arrives late is counted in the next window, and none is counted twice.
 *
 * @param counted the time of that sample, by {@link #key}
 * @param unseenFrom where the other series are counted from
 * @param floor no increase is counted from a sample before this
 * @param baselines the scrapes that are therefore left out; see {@link #baselines(List, Instant)}
 */
record CounterIncrease(
    List<Series> all,
    Map<String, Long> counted,
    Instant unseenFrom,
    Instant floor,
    Set<Instant> baselines) {
  private static final int KEY_LENGTH = 12;

  /**
   * With {@code known}, the {@link #identity identities} of series that are older than their
   * samples here.
   */
  double increase(Set<Map<String, String>> known) {
    double sum = 0;
    for (Series series : all) {
      Instant from = from(series);
      Sample earlier = null;
      double highest = 0;
      for (Sample sample : series.samples()) {
        // A restarted counter has lost nearly all. A slight dip is a replica that lags, and what
        // follows is no increase until it has caught up.
        if (sample.value() < highest / 2) {
          highest = 0;
        }
        boolean counts =
            earlier == null
                ? mayBeNew(series) && !known.contains(identity(series))
                : sample.time().isAfter(from) && !earlier.time().isBefore(floor);
        sum += counts ? Math.max(0, sample.value() - highest) : 0;
        highest = Math.max(highest, sample.value());
        earlier = sample;
      }
    }
    return sum;
  }

  /**
   * The times of the first scrapes after the floor. Their requests are not counted, so neither are
   * the errors of a series that begins with one.
   */
  static Set<Instant> baselines(List<Series> totals, Instant floor) {
    return totals.stream()
        .filter(series -> series.samples().get(0).time().isBefore(floor))
        .flatMap(
            series ->
                series.samples().stream()
                    .map(Sample::time)
                    .filter(time -> !time.isBefore(floor))
                    .limit(1))
        .collect(toSet());
  }

  boolean anyMayBeNew() {
    return all.stream().anyMatch(this::mayBeNew);
  }

  /** What {@code counted} is after this reading. */
  Map<String, Long> next() {
    return all.stream()
        .collect(
            toMap(
                series -> key(series.labels()),
                series ->
                    Math.max(from(series).toEpochMilli(), series.last().time().toEpochMilli()),
                Math::max));
  }

  private boolean mayBeNew(Series series) {
    Instant first = series.samples().get(0).time();
    return first.isAfter(unseenFrom)
        && !baselines.contains(first)
        && !counted.containsKey(key(series.labels()));
  }

  private Instant from(Series series) {
    Long last = counted.get(key(series.labels()));
    return last == null ? unseenFrom : Instant.ofEpochMilli(last);
  }

  static String key(Object value) {
    return Digests.of(value).substring(0, KEY_LENGTH);
  }

  /** Without the metric's name, which servers keep or drop under a function as they please. */
  static Map<String, String> identity(Series series) {
    Map<String, String> labels = new HashMap<>(series.labels());
    labels.remove("__name__");
    return labels;
  }
}
