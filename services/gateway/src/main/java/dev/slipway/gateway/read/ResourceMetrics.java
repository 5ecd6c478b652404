package dev.slipway.gateway.read;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.process.Threads;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * Counts the resources for Prometheus. The gateway does it, so that a kind's metrics remain while
 * its service is down. Every instance reports the whole fleet.
 */
@Singleton
public class ResourceMetrics {
  private static final int SECONDS_BETWEEN_COUNTS = 2;

  /** A count reads every resource, so a large fleet is counted less often. */
  private static final int RESOURCES_A_SECOND = 2000;

  private final ResourceCache cache;
  private final MeterRegistry meters;
  private final MultiGauge resources;
  private final ResourceStateMetric states;
  private final FleetMetrics fleets = new FleetMetrics();
  private final AtomicBoolean changed = new AtomicBoolean(true);
  private final ScheduledExecutorService counter =
      Executors.newSingleThreadScheduledExecutor(Threads.named("census"));
  private Instant nextCount = Instant.MIN;
  private volatile Map<String, Integer> held = Map.of();
  private volatile Map<String, Instant> waitingSince = Map.of();

  ResourceMetrics(ResourceCache cache, MeterRegistry meters) {
    this.cache = cache;
    this.meters = meters;
    this.resources = ServiceMetric.RESOURCES.multiGauge(meters);
    this.states = new ResourceStateMetric(meters);
  }

  /** Call once the cache has caught up, or a part of the fleet would be reported as all of it. */
  public void start() {
    for (String kind : Kinds.names()) {
      ServiceMetric.RESOURCES_HELD.gauge(meters, () -> held.getOrDefault(kind, 0), kind);
      ServiceMetric.LONGEST_WAIT.gauge(meters, () -> longestWait(kind).toSeconds(), kind);
    }
    fleets.register(meters);
    cache.subscribe(change -> changed.set(true));
    var unused =
        counter.scheduleWithFixedDelay(this::count, 0, SECONDS_BETWEEN_COUNTS, TimeUnit.SECONDS);
    // Time alone changes which resources are named.
    var unusedToo = counter.scheduleWithFixedDelay(() -> changed.set(true), 1, 1, TimeUnit.MINUTES);
  }

  /** The metrics that name resources, in Prometheus' text format. */
  public String named(Predicate<String> readableNamespace) {
    PrometheusMeterRegistry own = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      states.name(readableNamespace, own);
      return own.scrape();
    } finally {
      own.close();
    }
  }

  public void stop() {
    counter.shutdownNow();
  }

  private void count() {
    if (Instant.now().isBefore(nextCount) || !changed.getAndSet(false)) {
      return;
    }
    nextCount = Instant.now().plusSeconds(cache.desired().keys().size() / RESOURCES_A_SECOND);
    Map<Tags, Integer> counts = new HashMap<>();
    Map<String, Integer> nowHeld = new HashMap<>();
    Map<String, Instant> oldest = new HashMap<>();
    List<Resource> all = new ArrayList<>();
    for (Desired desired : cache.desired().values().map(parsed -> parsed.desired()).toList()) {
      Resource resource = cache.withStatus(desired);
      all.add(resource);
      Optional<Condition> ready = resource.status().condition(Condition.READY);
      counts.merge(
          ServiceMetric.RESOURCES.tags(
              resource.kind(),
              resource.status().phase(),
              String.valueOf(resource.ready()),
              ready.map(Condition::reason).orElse("None")),
          1,
          Integer::sum);
      if (resource.status().held() != null) {
        nowHeld.merge(resource.kind(), 1, Integer::sum);
      }
      ready
          .filter(condition -> !condition.holds() && !desired.suspended())
          .filter(condition -> !condition.reason().equals(MaintenanceSchedule.AWAITING_WINDOW))
          .map(Condition::lastTransitionTime)
          .ifPresent(
              since -> oldest.merge(resource.kind(), since, (a, b) -> a.isBefore(b) ? a : b));
    }
    resources.register(
        counts.entrySet().stream()
            .<MultiGauge.Row<?>>map(count -> MultiGauge.Row.of(count.getKey(), count.getValue()))
            .toList(),
        /* overwrite= */ true);
    states.update(all, Instant.now());
    fleets.count(cache);
    held = nowHeld;
    waitingSince = oldest;
  }

  private Duration longestWait(String kind) {
    Instant now = Instant.now();
    return Duration.between(waitingSince.getOrDefault(kind, now), now);
  }
}
