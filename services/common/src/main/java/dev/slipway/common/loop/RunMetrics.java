package dev.slipway.common.loop;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.RunResults;
import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.common.queue.Requeue;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;

/** What is measured of one kind's runs. Every label comes from a closed set, and none is a name. */
final class RunMetrics {
  private static final String DRIFT = "drift";

  private final MeterRegistry meters;
  private final String service;
  private final String kind;
  private final Timer timeToReady;
  private final Counter breaches;
  private final Counter healed;

  /** Some start at zero, so that Prometheus sees their first increase. */
  RunMetrics(MeterRegistry meters, String service, String kind) {
    this.meters = meters;
    this.service = service;
    this.kind = kind;
    this.timeToReady = ServiceMetric.TIME_TO_READY.timer(meters, service, kind);
    this.breaches = ServiceMetric.CONTRACT_BREACHES.counter(meters, service, kind);
    this.healed = ServiceMetric.DRIFT_HEALED.counter(meters, service, kind);
  }

  void ran(Duration time, Report report, RunResults results) {
    ServiceMetric.RUNS.timer(meters, service, kind, outcome(report)).record(time);
    breaches.increment(results.breaches().size());
    results.toPublish().forEach(this::count);
  }

  void becameReady(Duration after) {
    timeToReady.record(after);
  }

  private void count(ApplyResult result) {
    result.outcomes().all().stream()
        .collect(groupingBy(RunMetrics::labelsOf, counting()))
        .forEach(
            (labels, items) ->
                ServiceMetric.RESULT_ITEMS
                    .counter(meters, service, kind, labels.bucket(), labels.reason())
                    .increment(items));
    if (result.trigger().equals(DRIFT)) {
      healed.increment(
          (double)
              result.applied().stream()
                  .filter(item -> item.action() != Outcome.Change.UNCHANGED)
                  .count());
    }
  }

  private record ItemLabels(String bucket, String reason) {}

  private static ItemLabels labelsOf(Outcome outcome) {
    if (outcome instanceof Outcome.Applied applied) {
      return new ItemLabels("applied", applied.action().wireName());
    }
    if (outcome instanceof Outcome.Pruned pruned) {
      return new ItemLabels("pruned", pruned.deleted() ? "deleted" : "gone");
    }
    if (outcome instanceof Outcome.NotAttempted skipped) {
      return new ItemLabels("notAttempted", skipped.reason().wireName());
    }
    boolean retryable = ((Outcome.Failed) outcome).retryable();
    return new ItemLabels("failed", retryable ? "retryable" : "permanent");
  }

  private static String outcome(Report report) {
    if (report.readiness().holds()) {
      return "ready";
    }
    return report.next() instanceof Requeue.Retry ? "retrying" : "waiting";
  }
}
