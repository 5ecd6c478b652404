package dev.slipway.gateway.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.Report;
import dev.slipway.common.loop.StatusFactory;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class ResourceStateMetricTest {
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final ResourceStateMetric metric = new ResourceStateMetric(meters);
  private final List<Resource> resources = new ArrayList<>();
  private final Instant now = Instant.now();

  @Test
  void namesWhatNeedsAPersonAndDropsItOnceItDoesNot() {
    HeldPlan plan = HeldPlan.of("prune", List.of("a"));
    Instant earlier = now.minus(Duration.ofMinutes(10));
    add("Application", "shop", "broken", notReady("Failed", "InvalidSource"), now);
    add("Application", "shop", "held", notReady("Waiting", "PruneHeld").holding(plan), now);
    add("Application", "shop", "fine", Report.ready("Ready", ""), earlier);
    add("Application", "shop", "syncing", notReady("Syncing", "Fetching"), now);
    add("Machine", "shop", "slow", notReady("Pending", "NoHostFits"), earlier);
    add(
        "Machine",
        "shop",
        "due",
        notReady("Pending", MaintenanceSchedule.AWAITING_WINDOW),
        earlier);
    Map<String, ?> stages = Map.of("stages", List.of(Map.of("stalledSince", earlier)));
    add("Fleet", "shop", "all", notReady("Releasing", "Spreading").withDetails(stages), now);
    Map<String, ?> outcome =
        Map.of("outcome", Map.of("result", "RolledBack", "reason", "Aborted", "at", earlier));
    add("Rollout", "shop", "web-1", notReady("RolledBack", "Aborted").withDetails(outcome), now);

    metric.update(resources, now);
    assertThat(series())
        .containsExactlyInAnyOrder(
            "Application shop/broken failed InvalidSource",
            "Application shop/held held PruneHeld",
            "Machine shop/slow waiting NoHostFits",
            "Fleet shop/all stalled Spreading",
            "Rollout shop/web-1 rolledBack Aborted");
    assertThat(meters.get("slipway.longest.state").tag("kind", "Machine").gauge().value())
        .isGreaterThanOrEqualTo(600);
    assertThat(meters.getMeters().stream().map(meter -> meter.getId().toString()))
        .hasSize(5)
        .noneMatch(id -> id.contains("shop"));
    assertThat(series(namespace -> !namespace.equals("shop"))).isEmpty();

    resources.removeIf(resource -> !resource.kind().equals("Rollout"));
    metric.update(resources, now.plus(Duration.ofHours(1)));
    assertThat(series()).isEmpty();
  }

  @Test
  void isBoundedAndLetsNoNamespaceHideAnother() {
    for (int i = 0; i < 3000; i++) {
      add("Application", "team-" + i % 150, "app-" + i, notReady("Failed", "Old"), Instant.EPOCH);
    }
    add("Application", "late", "web", notReady("Failed", "New"), now);

    metric.update(resources, now);
    assertThat(series()).hasSize(1000).contains("Application late/web failed New");

    resources.removeIf(resource -> !resource.metadata().namespace().equals("team-0"));
    metric.update(resources, now);
    assertThat(series()).hasSize(10);
  }

  private List<String> series() {
    return series(namespace -> true);
  }

  private List<String> series(Predicate<String> readable) {
    SimpleMeterRegistry named = new SimpleMeterRegistry();
    metric.name(readable, named);
    return named.getMeters().stream()
        .map(meter -> meter.getId())
        .map(
            id ->
                "%s %s/%s %s %s"
                    .formatted(
                        id.getTag("kind"),
                        id.getTag("namespace"),
                        id.getTag("name"),
                        id.getTag("state"),
                        id.getTag("reason")))
        .toList();
  }

  private void add(String kind, String namespace, String name, Report report, Instant since) {
    Metadata metadata =
        new Metadata(name, namespace, name, 1, "1", since, null, Map.of(), Map.of(), List.of());
    resources.add(
        Resource.of(
            Desired.of(kind, metadata, Json.object()),
            StatusFactory.of(1, null, report, List.of(), since)));
  }

  private static Report notReady(String phase, String reason) {
    return Report.waiting(phase, new Obstacle(reason, "", ""));
  }
}
