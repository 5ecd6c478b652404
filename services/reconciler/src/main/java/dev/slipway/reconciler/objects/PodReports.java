package dev.slipway.reconciler.objects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.diagnosis.KubeTimes;
import dev.slipway.kube.diagnosis.KubeletMessages;
import dev.slipway.kube.diagnosis.PodFault;
import dev.slipway.kube.diagnosis.PodFaults;
import dev.slipway.kube.diagnosis.WorkloadPods;
import dev.slipway.kube.health.Health;
import dev.slipway.model.Excerpts;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import dev.slipway.model.preview.ObjectReport.ObjectHealth;
import dev.slipway.model.preview.ObjectReport.PodState;
import dev.slipway.model.preview.ObjectReport.RecentEvent;
import dev.slipway.reconciler.context.ApplicationClient;
import dev.slipway.reconciler.sync.SyncSummary;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads Pods and events for one report, with the Application's own permissions. */
final class PodReports {
  private static final int PODS_SHOWN = 10;
  private static final int EVENTS_SHOWN = 5;
  private static final int LONGEST_MESSAGE = 500;

  /** A namespace's events, or why they are not known. */
  private record NamespaceEvents(List<JsonNode> all, @Nullable String unread) {
    Stream<JsonNode> about(String field, String value) {
      return all.stream()
          .filter(event -> event.path("involvedObject").path(field).asText().equals(value));
    }

    List<JsonNode> of(JsonNode object) {
      return about("uid", object.at("/metadata/uid").asText()).toList();
    }
  }

  private record JudgedPod(JsonNode pod, HealthState health, Optional<PodFault> fault) {}

  private final ApplicationClient client;
  private final Instant now = Instant.now();

  /** The API server goes through all of a namespace's events for any selector, so ask it once. */
  private final Map<String, NamespaceEvents> byNamespace = new ConcurrentHashMap<>();

  PodReports(ApplicationClient client) {
    this.client = client;
  }

  /** Throws {@link ApiFailure} if its Pods cannot be read. */
  ObjectHealth addTo(ObjectHealth object, ObjectId id) {
    Optional<WorkloadPods> workload =
        WorkloadPods.isWorkload(id) ? WorkloadPods.read(client.api, id) : Optional.empty();
    NamespaceEvents events = byNamespace.computeIfAbsent(id.namespace(), this::readEvents);
    List<JsonNode> pods = workload.map(WorkloadPods::pods).orElse(List.of());
    Stream<JsonNode> own =
        events
            .about("name", id.name())
            .filter(event -> event.at("/involvedObject/kind").asText().equals(id.kind()))
            .filter(event -> !id.kind().equals(ResourceType.POD.kind()));
    Stream<JsonNode> ofReplicaSets =
        workload.stream()
            .flatMap(found -> found.replicaSets().stream())
            .flatMap(set -> events.of(set).stream());
    return new ObjectHealth(
        object.ref(),
        object.health(),
        object.message(),
        pods.stream()
            .map(pod -> judge(pod, events))
            .sorted(Comparator.comparing(JudgedPod::health, Comparator.reverseOrder()))
            .limit(PODS_SHOWN)
            .map(pod -> describe(pod, events))
            .toList(),
        Math.max(0, pods.size() - PODS_SHOWN),
        recent(Stream.concat(own, ofReplicaSets)),
        events.unread());
  }

  private NamespaceEvents readEvents(String namespace) {
    try {
      return new NamespaceEvents(
          List.copyOf(client.api.list(ResourceType.EVENT, namespace, "")), null);
    } catch (ApiFailure failure) {
      return new NamespaceEvents(List.of(), "its events cannot be read: " + failure.message());
    }
  }

  private JudgedPod judge(JsonNode pod, NamespaceEvents events) {
    Health health = Health.of(pod);
    Optional<PodFault> fault =
        PodFaults.of(pod, health.healthy() ? List.of() : events.of(pod), now);
    return new JudgedPod(
        pod, fault.isPresent() ? HealthState.DEGRADED : SyncSummary.healthOf(health), fault);
  }

  private PodState describe(JudgedPod judged, NamespaceEvents events) {
    JsonNode pod = judged.pod();
    return new PodState(
        pod.at("/metadata/name").asText(),
        judged.health(),
        stateOf(pod),
        (int)
            pod.at("/status/containerStatuses")
                .valueStream()
                .filter(container -> container.path("ready").asBoolean())
                .count(),
        pod.at("/spec/containers").size(),
        containersOf(pod).mapToInt(container -> container.path("restartCount").asInt()).sum(),
        pod.at("/spec/nodeName").textValue(),
        KubeTimes.createdAt(pod),
        judged.fault().map(fault -> shown(fault.message(), fault.summary())).orElse(null),
        recent(events.of(pod).stream()));
  }

  /** Much as kubectl's STATUS column. */
  private static String stateOf(JsonNode pod) {
    if (pod.path("metadata").has("deletionTimestamp")) {
      return "Terminating";
    }
    return containersOf(pod)
        .map(container -> container.path("state"))
        .filter(state -> state.has("waiting") || state.at("/terminated/exitCode").asInt() != 0)
        .map(state -> state.findPath("reason").asText())
        .filter(reason -> !reason.isEmpty())
        .findFirst()
        .orElseGet(
            () -> pod.at("/status/reason").asText(pod.at("/status/phase").asText("Pending")));
  }

  private static Stream<JsonNode> containersOf(JsonNode pod) {
    return Stream.of("/status/initContainerStatuses", "/status/containerStatuses")
        .flatMap(list -> pod.at(list).valueStream());
  }

  private List<RecentEvent> recent(Stream<JsonNode> events) {
    return events
        .sorted(Comparator.comparing(KubeTimes::lastSeen).reversed())
        .limit(EVENTS_SHOWN)
        .map(
            event ->
                new RecentEvent(
                    event.path("type").asText().equals("Warning"),
                    Excerpts.text(event.path("reason").asText(), LONGEST_MESSAGE),
                    shown(KubeletMessages.ofEvent(event), ""),
                    Math.max(1, event.at("/series/count").asInt(event.path("count").asInt())),
                    KubeTimes.lastSeen(event)))
        .toList();
  }

  /** It is cut last, so that no half of a secret is left. */
  private String shown(String message, String summary) {
    return Excerpts.text(client.secrets.maskedOr(message, summary), LONGEST_MESSAGE);
  }
}
