package dev.slipway.simulator.traffic;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * What one Pod or Node has served up to a time. Fractions are kept, so that thin traffic adds up.
 *
 * @param within for each of {@link #BUCKETS}, the requests that took at most that long
 * @param busy the seconds in which each CPU was used
 */
record RequestCounters(
    Instant until,
    double succeeded,
    double failed,
    double seconds,
    List<Double> within,
    double busy,
    double idle) {
  static final List<Double> BUCKETS =
      List.of(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0);

  /** A rule and the time at which it was set. */
  record Change(Instant at, TrafficRule rule) {}

  private record Load(
      double perSecond, double errorRate, double latency, double cpu, ErrorBursts bursts) {
    static Load atFirst(TrafficSource source) {
      String image = source instanceof TrafficSource.Pod pod ? pod.image() : "";
      return new Load(
          50,
          ImageTags.endsIn(image, "errors") ? 0.2 : 0,
          ImageTags.endsIn(image, "slow") ? 1.5 : 0.04,
          0.1,
          ErrorBursts.NONE);
    }

    Load under(TrafficRule rule, long sharers) {
      return new Load(
          rule.requestsPerSecond() == null ? perSecond : rule.requestsPerSecond() / sharers,
          Objects.requireNonNullElse(rule.errorRate(), errorRate),
          Objects.requireNonNullElse(rule.latencySeconds(), latency),
          rule.cpu() == null ? cpu : Math.min(1, rule.cpu() / sharers),
          new ErrorBursts(
              Objects.requireNonNullElse(rule.burstSeconds(), bursts.seconds()),
              Objects.requireNonNullElse(rule.burstShare(), bursts.share())));
    }

    double shareWithin(double bound) {
      return latency == 0 ? 1 : Math.max(0, Math.min(1, bound / latency - 0.5));
    }
  }

  static RequestCounters none(Instant since) {
    return new RequestCounters(since, 0, 0, 0, BUCKETS.stream().map(bound -> 0.0).toList(), 0, 0);
  }

  /**
   * Adds what has been served since.
   *
   * @param covered how many Pods or Nodes a rule covers now
   */
  RequestCounters upTo(
      Instant now,
      TrafficSource source,
      List<Change> history,
      ToLongFunction<TrafficRule> covered) {
    RequestCounters sum = this;
    Load load = Load.atFirst(source);
    // The Pods of one image have their bursts together, and a canary has its own.
    long seed =
        (long)
                (source instanceof TrafficSource.Pod pod ? pod.image() : source.node().name())
                    .hashCode()
            << 32;
    for (Change change : history) {
      TrafficRule rule = change.rule();
      if (rule.covers(source)) {
        sum = sum.under(load, seed, change.at());
        load = load.under(rule, rule.shared() ? covered.applyAsLong(rule) : 1);
      }
    }
    return sum.under(load, seed, now);
  }

  private RequestCounters under(Load load, long seed, Instant end) {
    if (!end.isAfter(until)) {
      return this;
    }
    double span = Duration.between(until, end).toNanos() / 1e9;
    double count = span * load.perSecond();
    double errors =
        load.bursts().seconds() == 0
            ? count * load.errorRate()
            : Math.min(
                count,
                load.perSecond() * load.bursts().failing(load.errorRate(), seed, until, end));
    return new RequestCounters(
        end,
        succeeded + (count - errors),
        failed + errors,
        seconds + count * load.latency(),
        IntStream.range(0, BUCKETS.size())
            .mapToObj(i -> within.get(i) + count * load.shareWithin(BUCKETS.get(i)))
            .toList(),
        busy + span * load.cpu(),
        idle + span * (1 - load.cpu()));
  }
}
