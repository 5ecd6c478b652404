package dev.slipway.common.loop;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.RunResults;
import dev.slipway.common.queue.Requeue;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.LongStream;

/** What is measured of one kind's runs. Every label comes from a closed set, and none is a name. */
final class RunMetrics {
  private static final String DRIFT = "drift";
  private static final Duration[] READY_BUCKETS =
      LongStream.of(1, 5, 15, 60, 180, 600, 1800, 3600, 14_400)
          .mapToObj(Duration::ofSeconds)
          .toArray(Duration[]::new);

  private final MeterRegistry meters;
  private final Tags tags;
  private final Timer timeToReady;
  private final Counter breaches;
  private final Counter healed;

  /** Some start at zero, so that Prometheus sees their first increase. */
  RunMetrics(MeterRegistry meters, String service, String kind) {
    this.meters = meters;
    this.tags = Tags.of("service", service, "kind", kind);
    this.timeToReady =
        Timer.builder("slipway.time.to.ready")
            .tags(tags)
            .serviceLevelObjectives(READY_BUCKETS)
            .register(meters);
    this.breaches = meters.counter("slipway.contract.breaches", tags);
    this.healed = meters.counter("slipway.drift.healed", tags);
  }

  void ran(Duration time, Report report, RunResults results) {
    meters.timer("slipway.runs", tags.and("outcome", outcome(report))).record(time);
    breaches.increment(results.breaches().size());
    results.toPublish().forEach(this::count);
  }

  void becameReady(Duration after) {
    timeToReady.record(after);
  }

  private void count(ApplyResult result) {
    result.outcomes().all().stream()
        .collect(groupingBy(RunMetrics::tagsOf, counting()))
        .forEach(
            (sort, items) ->
                meters.counter("slipway.result.items", tags.and(sort)).increment(items));
    if (result.trigger().equals(DRIFT)) {
      healed.increment(
          (double)
              result.applied().stream()
                  .filter(item -> item.action() != Outcome.Change.UNCHANGED)
                  .count());
    }
  }

  private static Tags tagsOf(Outcome outcome) {
    if (outcome instanceof Outcome.Applied applied) {
      return Tags.of("bucket", "applied", "reason", applied.action().wireName());
    }
    if (outcome instanceof Outcome.Pruned pruned) {
      return Tags.of("bucket", "pruned", "reason", pruned.deleted() ? "deleted" : "gone");
    }
    if (outcome instanceof Outcome.NotAttempted skipped) {
      return Tags.of("bucket", "notAttempted", "reason", skipped.reason().wireName());
    }
    boolean retryable = ((Outcome.Failed) outcome).retryable();
    return Tags.of("bucket", "failed", "reason", retryable ? "retryable" : "permanent");
  }

  private static String outcome(Report report) {
    if (report.readiness().holds()) {
      return "ready";
    }
    return report.next() instanceof Requeue.Retry ? "retrying" : "waiting";
  }
}
