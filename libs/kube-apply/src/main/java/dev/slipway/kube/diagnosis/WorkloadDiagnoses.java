package dev.slipway.kube.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.kube.watch.WatchSelector;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The faults of one owner's workloads, kept between its runs. While a workload is unhealthy, the
 * Pods and warnings of its namespace are watched, only to know when to read its Pods again.
 */
public final class WorkloadDiagnoses {
  /** A rollout that ends sooner costs no watch and no read. */
  private static final Duration FIRST_LOOK = Duration.ofSeconds(2);

  private static final Duration SOON = Duration.ofSeconds(2);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);

  /** Longer than any time for which {@link PodFaults} waits. */
  private static final Duration HORIZON = Duration.ofMinutes(2);

  private static final int READS_IN_A_RUN = 20;

  /** Without the frequent warnings that only repeat what a Pod's status says. */
  private static final String WARNINGS =
      "type=Warning,reason!=BackOff,reason!=Unhealthy,reason!=Failed,reason!=FailedScheduling";

  /**
   * What was last found.
   *
   * @param versions of what the fault was read from; empty before the first look
   * @param due when to look again, even if nothing has changed
   */
  private record Diagnosis(List<Long> versions, @Nullable PodFault fault, @Nullable Instant due) {}

  private final Map<ObjectId, Diagnosis> known = new HashMap<>();
  private final Set<ObjectId> asked = new HashSet<>();
  private int reads;

  /**
   * Empty also if it cannot be told, as when Pods may not be listed.
   *
   * @param atOnce for a workload that may have been failing before this process began
   * @param api reads all that the fault quotes
   */
  public Optional<PodFault> faultOf(
      ObjectId id, LiveObject live, boolean atOnce, Subscriptions watches, KubeApi api) {
    Instant now = Instant.now();
    Diagnosis last = known.get(id);
    if (live.deleting()
        || live.health().state() == Health.State.SUSPENDED
        || (live.health().healthy() && (last == null || last.fault() == null))) {
      return Optional.empty();
    }
    asked.add(id);
    if (last == null) {
      boolean failed = atOnce || live.health().state() == Health.State.DEGRADED;
      last = new Diagnosis(List.of(), null, failed ? now : now.plus(FIRST_LOOK));
    }
    Diagnosis next = refreshed(last, id, live, watches, api, now);
    known.put(id, next);
    return Optional.ofNullable(next.fault());
  }

  /** Forgets the workloads that this run has not asked about. Returns when to ask again. */
  public Optional<Instant> endRun() {
    known.keySet().retainAll(asked);
    asked.clear();
    reads = 0;
    return known.values().stream()
        .map(Diagnosis::due)
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder());
  }

  private Diagnosis refreshed(
      Diagnosis last,
      ObjectId id,
      LiveObject live,
      Subscriptions watches,
      KubeApi api,
      Instant now) {
    boolean due = last.due() != null && !now.isBefore(last.due());
    if (last.versions().isEmpty() && !due && live.health().state() != Health.State.DEGRADED) {
      return last;
    }
    // Taken before the reads, so that no change is missed in between.
    long pods = watches.followNamedAfter(selector(ResourceType.POD, id, ""), id.name());
    long events = watches.followNamedAfter(selector(ResourceType.EVENT, id, WARNINGS), id.name());
    List<Long> versions = List.of(live.version(), pods, events);
    if (versions.equals(last.versions()) && !due) {
      return last;
    }
    if (++reads > READS_IN_A_RUN) {
      return new Diagnosis(last.versions(), last.fault(), now);
    }
    try {
      Optional<WorkloadPods> found = WorkloadPods.read(api, id);
      Map<JsonNode, List<JsonNode>> warnings = new HashMap<>();
      Function<JsonNode, List<JsonNode>> eventsOf =
          object -> warnings.computeIfAbsent(object, unused -> warningsOf(object, api));
      Optional<PodFault> fault = found.flatMap(workload -> workload.fault(eventsOf, now));
      boolean lasts =
          fault.equals(found.flatMap(workload -> workload.fault(eventsOf, now.plus(HORIZON))));
      boolean watched = pods >= 0 && events >= 0;
      return new Diagnosis(
          versions,
          fault.orElse(null),
          !lasts ? now.plus(SOON) : watched ? null : now.plus(AFTER_FAILURE));
    } catch (ApiFailure failure) {
      return new Diagnosis(
          versions, failure.forbidden() ? null : last.fault(), now.plus(AFTER_FAILURE));
    }
  }

  private static WatchSelector selector(ResourceType type, ObjectId workload, String fields) {
    return new WatchSelector(type, workload.namespace(), fieldQuery(fields), FieldManager.HELM);
  }

  private static List<JsonNode> warningsOf(JsonNode object, KubeApi api) {
    String query =
        fieldQuery(WARNINGS + ",involvedObject.uid=" + object.at("/metadata/uid").asText());
    String namespace = object.at("/metadata/namespace").asText();
    return List.copyOf(
        ApiFailure.tolerating(
                ApiFailure::forbidden, () -> api.list(ResourceType.EVENT, namespace, query))
            .orElse(List.of()));
  }

  private static String fieldQuery(String fields) {
    return "fieldSelector=" + ResourceType.encode(fields);
  }
}
