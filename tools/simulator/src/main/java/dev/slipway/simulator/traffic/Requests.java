package dev.slipway.simulator.traffic;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/**
 * What one Pod has served since it started. It is worked out from the history of rules, so counters
 * never fall, even when the simulator restarts.
 *
 * @param within for each of {@link #BUCKETS}, the requests that took at most that long
 */
record Requests(long succeeded, long failed, double seconds, List<Long> within) {
  static final List<Double> BUCKETS =
      List.of(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0);

  /** A rule and the time at which it was set. */
  record Change(Instant at, TrafficRule rule) {}

  private record Load(double perSecond, double errorRate, double latency) {
    Load under(TrafficRule rule) {
      return new Load(
          Objects.requireNonNullElse(rule.requestsPerSecond(), perSecond),
          Objects.requireNonNullElse(rule.errorRate(), errorRate),
          Objects.requireNonNullElse(rule.latencySeconds(), latency));
    }

    double shareWithin(double bound) {
      return latency == 0 ? 1 : Math.max(0, Math.min(1, bound / latency - 0.5));
    }
  }

  private record Span(Load load, double requests) {
    Span(Load load, Instant from, Instant to) {
      this(load, load.perSecond() * Math.max(0, Duration.between(from, to).toMillis()) / 1000);
    }
  }

  static Requests of(ServingPod pod, List<Change> history, Instant now) {
    Load load =
        new Load(
            50,
            ImageTags.endsIn(pod.image(), "errors") ? 0.2 : 0,
            ImageTags.endsIn(pod.image(), "slow") ? 1.5 : 0.04);
    Instant from = pod.startedAt();
    List<Span> spans = new ArrayList<>();
    for (Change change : history) {
      if (change.rule().covers(pod)) {
        if (change.at().isAfter(from)) {
          spans.add(new Span(load, from, change.at()));
          from = change.at();
        }
        load = load.under(change.rule());
      }
    }
    spans.add(new Span(load, from, now));

    long failed = (long) sum(spans, Load::errorRate);
    long succeeded = (long) sum(spans, each -> 1 - each.errorRate());
    List<Long> within =
        BUCKETS.stream()
            .map(
                bound ->
                    Math.min(
                        succeeded + failed, (long) sum(spans, each -> each.shareWithin(bound))))
            .toList();
    return new Requests(succeeded, failed, sum(spans, Load::latency), within);
  }

  private static double sum(List<Span> spans, ToDoubleFunction<Load> perRequest) {
    return spans.stream()
        .mapToDouble(span -> span.requests() * perRequest.applyAsDouble(span.load()))
        .sum();
  }
}
