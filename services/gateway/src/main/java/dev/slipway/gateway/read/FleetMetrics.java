package dev.slipway.gateway.read;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetStatus;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Counts the stages and the clusters of all Fleets. */
final class FleetMetrics {
  private volatile List<FleetStatus.Stage> stages = List.of();

  void register(MeterRegistry meters) {
    for (FleetStatus.Verdict verdict : FleetStatus.Verdict.values()) {
      ServiceMetric.FLEET_STAGES.gauge(
          meters,
          () -> stages.stream().filter(stage -> stage.verdict() == verdict).count(),
          verdict.label());
    }
    for (FleetStatus.MemberState state : FleetStatus.MemberState.values()) {
      ServiceMetric.FLEET_CLUSTERS.gauge(
          meters,
          () ->
              stages.stream()
                  .flatMap(stage -> stage.clusters().stream())
                  .filter(cluster -> cluster.state() == state)
                  .count(),
          state.label());
    }
    ServiceMetric.FLEET_LONGEST_STALL.gauge(meters, this::longestStallSeconds);
  }

  /** A suspended Fleet is left out, since its status is old. */
  void count(ResourceCache cache) {
    stages =
        cache
            .desired()
            .values()
            .map(ParsedDesired::desired)
            .filter(desired -> desired.kind().equals(Kinds.FLEET.name()) && !desired.suspended())
            .flatMap(fleet -> cache.statusOf(fleet).stream())
            .flatMap(status -> Kinds.FLEET.readDetails(status).stages().stream())
            .toList();
  }

  private long longestStallSeconds() {
    return stages.stream()
        .flatMap(stage -> Stream.ofNullable(stage.stalledSince()))
        .mapToLong(since -> Duration.between(since, Instant.now()).toSeconds())
        .max()
        .orElse(0);
  }
}
