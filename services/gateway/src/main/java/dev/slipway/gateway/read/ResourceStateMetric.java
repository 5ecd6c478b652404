package dev.slipway.gateway.read;

import static java.util.Comparator.comparing;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.model.Attention;
import dev.slipway.model.Condition;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Names the resources that alerts are about, within limits that do not grow with the fleet. */
final class ResourceStateMetric {
  private static final int MOST_OF_A_GROUP = 10;
  private static final int MOST = 1000;

  /** Ordinary syncs end sooner, and would each leave a series behind. */
  private static final Duration SHORTEST_WAIT = Duration.ofMinutes(5);

  private static final Duration ROLLBACK_SHOWN = Duration.ofMinutes(30);

  private record Case(ResourceKey key, String state, String reason, Instant since) {
    long seconds() {
      return Duration.between(since, Instant.now()).toSeconds();
    }
  }

  /** A case, and its place among those of its namespace, kind and state. */
  private record Ranked(Case found, int rank) {}

  private final MultiGauge longest;
  private volatile List<Case> oldestFirst = List.of();

  ResourceStateMetric(MeterRegistry meters) {
    this.longest = ServiceMetric.LONGEST_STATE.multiGauge(meters);
  }

  /** The open metrics get no names, since anyone who reaches the gateway can read them. */
  void update(List<Resource> resources, Instant now) {
    oldestFirst =
        resources.stream()
            .flatMap(resource -> casesOf(resource, now))
            .sorted(comparing(Case::since).thenComparing(found -> found.key().name()))
            .toList();
    Map<Tags, MultiGauge.Row<?>> rows = new HashMap<>();
    for (Case found : oldestFirst) {
      rows.computeIfAbsent(
          ServiceMetric.LONGEST_STATE.tags(found.key().kind(), found.state(), found.reason()),
          tags -> MultiGauge.Row.of(tags, found::seconds));
    }
    longest.register(List.copyOf(rows.values()), /* overwrite= */ true);
  }

  /** The limit is filled rank by rank, so that one namespace's trouble hides no other's. */
  void name(Predicate<String> readableNamespace, MeterRegistry meters) {
    Map<List<String>, Integer> counts = new HashMap<>();
    List<Ranked> ranked = new ArrayList<>();
    for (Case found : oldestFirst) {
      if (readableNamespace.test(found.key().namespace())) {
        List<String> group = List.of(found.key().namespace(), found.key().kind(), found.state());
        ranked.add(new Ranked(found, counts.merge(group, 1, Integer::sum)));
      }
    }
    ServiceMetric.RESOURCE_STATE
        .multiGauge(meters)
        .register(
            ranked.stream()
                .filter(each -> each.rank() <= MOST_OF_A_GROUP)
                .sorted(comparing(Ranked::rank))
                .limit(MOST)
                .<MultiGauge.Row<?>>map(each -> row(each.found()))
                .toList());
  }

  private static MultiGauge.Row<?> row(Case found) {
    ResourceKey key = found.key();
    return MultiGauge.Row.of(
        ServiceMetric.RESOURCE_STATE.tags(
            key.kind(), key.namespace(), key.name(), found.state(), found.reason()),
        found.seconds());
  }

  private static Stream<Case> casesOf(Resource resource, Instant now) {
    Attention attention = Attention.of(resource);
    Condition ready = resource.status().condition(Condition.READY).orElse(null);
    if (ready == null || attention == Attention.SUSPENDED) {
      return Stream.empty();
    }
    boolean longWait =
        !ready.holds()
            && !ready.reason().equals(MaintenanceSchedule.AWAITING_WINDOW)
            && ready.lastTransitionTime().plus(SHORTEST_WAIT).isBefore(now);
    String state =
        switch (attention) {
          case FAILED -> "failed";
          case HELD -> "held";
          case WAITING -> longWait ? "waiting" : null;
          default -> null;
        };
    Optional<Case> own =
        Optional.ofNullable(state)
            .map(
                word -> new Case(resource.key(), word, ready.reason(), ready.lastTransitionTime()));
    return Stream.of(own, stall(resource, ready), rollback(resource, now))
        .flatMap(Optional::stream);
  }

  private static Optional<Case> stall(Resource fleet, Condition ready) {
    if (!fleet.kind().equals(Kinds.FLEET.name())) {
      return Optional.empty();
    }
    return Kinds.FLEET.readDetails(fleet.status()).stages().stream()
        .flatMap(stage -> Stream.ofNullable(stage.stalledSince()))
        .min(Comparator.naturalOrder())
        .map(since -> new Case(fleet.key(), "stalled", ready.reason(), since));
  }

  private static Optional<Case> rollback(Resource rollout, Instant now) {
    if (!rollout.kind().equals(Kinds.ROLLOUT.name())
        || !rollout.status().phase().equals(RolloutStatus.Result.ROLLED_BACK.phase())) {
      return Optional.empty();
    }
    return Optional.ofNullable(Kinds.ROLLOUT.readDetails(rollout.status()).outcome())
        .filter(outcome -> outcome.at().plus(ROLLBACK_SHOWN).isAfter(now))
        .map(outcome -> new Case(rollout.key(), "rolledBack", outcome.reason(), outcome.at()));
  }
}
