package dev.slipway.kube.diagnosis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.watch.WatchSelector;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A workload with the Pods that it owns. Labels alone do not tell: a canary's Pods have those of
 * the stable Deployment.
 *
 * @param replicaSets those of a Deployment
 */
public record WorkloadPods(JsonNode workload, List<JsonNode> replicaSets, List<JsonNode> pods) {
  private static final ResourceType REPLICA_SET =
      new ResourceType("apps/v1", "ReplicaSet", "replicasets", true);
  private static final Map<String, ResourceType> TYPES =
      Map.of(
          "apps/Deployment", new ResourceType("apps/v1", "Deployment", "deployments", true),
          "apps/StatefulSet", new ResourceType("apps/v1", "StatefulSet", "statefulsets", true),
          "apps/DaemonSet", new ResourceType("apps/v1", "DaemonSet", "daemonsets", true),
          "apps/ReplicaSet", REPLICA_SET,
          "batch/Job", new ResourceType("batch/v1", "Job", "jobs", true),
          "/Pod", ResourceType.POD);

  /** Whether it runs Pods, or is one. */
  public static boolean isWorkload(ObjectId id) {
    return TYPES.containsKey(id.group() + "/" + id.kind());
  }

  /** Empty if there is no such workload. */
  public static Optional<WorkloadPods> read(KubeApi api, ObjectId id) {
    ResourceType type = requireNonNull(TYPES.get(id.group() + "/" + id.kind()));
    JsonNode workload = api.find(type.path(id)).orElse(null);
    if (workload == null) {
      return Optional.empty();
    }
    if (type.equals(ResourceType.POD)) {
      return Optional.of(new WorkloadPods(workload, List.of(), List.of(workload)));
    }
    String labels =
        WatchSelector.labelQuery(
            workload
                .at("/spec/selector/matchLabels")
                .propertyStream()
                .map(label -> label.getKey() + "=" + label.getValue().asText())
                .collect(joining(",")));
    boolean direct = !id.kind().equals("Deployment");
    List<JsonNode> sets =
        direct
            ? List.of()
            : ownedBy(List.of(workload), api.list(REPLICA_SET, id.namespace(), labels));
    List<JsonNode> pods =
        ownedBy(
            direct ? List.of(workload) : sets, api.list(ResourceType.POD, id.namespace(), labels));
    return Optional.of(new WorkloadPods(workload, sets, pods));
  }

  /**
   * Why its current revision does not run. Pods that are about to be replaced do not count.
   *
   * @param eventsOf asked only where the objects themselves cannot tell
   */
  public Optional<PodFault> fault(Function<JsonNode, List<JsonNode>> eventsOf, Instant now) {
    JsonNode creator = creator().orElse(null);
    if (creator == null) {
      return Optional.empty();
    }
    boolean healthy = Health.of(workload).healthy();
    List<JsonNode> current =
        pods.stream()
            .filter(pod -> !pod.path("metadata").has("deletionTimestamp"))
            .filter(pod -> !healthy || PodFaults.phase(pod).equals("Running"))
            .filter(pod -> isCurrent(pod, creator))
            .toList();
    return current.stream()
        .flatMap(pod -> faultOf(pod, List.of(), now).stream())
        .findFirst()
        .or(
            () ->
                current.stream()
                    .filter(PodFaults::awaitsVolumes)
                    .findFirst()
                    .flatMap(pod -> faultOf(pod, eventsOf.apply(pod), now)))
        .or(
            () ->
                healthy || !lacksPods(creator, current)
                    ? Optional.empty()
                    : refusal(eventsOf.apply(creator), current, now));
  }

  private Optional<PodFault> faultOf(JsonNode pod, List<JsonNode> events, Instant now) {
    // A StatefulSet waits for a broken Pod even after its template is mended.
    String newest = workload.at("/status/updateRevision").asText();
    boolean stuck =
        is("StatefulSet")
            && !pod.at("/metadata/labels/controller-revision-hash").asText(newest).equals(newest);
    return PodFaults.of(pod, events, now)
        .map(
            fault ->
                stuck ? fault.noting("it has an earlier template, until it is deleted") : fault);
  }

  /** What makes the Pods of the newest spec. Empty until its controller has seen that spec. */
  private Optional<JsonNode> creator() {
    if (!is("Pod")
        && !is("Job")
        && workload.at("/status/observedGeneration").asLong()
            < workload.at("/metadata/generation").asLong()) {
      return Optional.empty();
    }
    return is("Deployment")
        ? replicaSets.stream()
            .max(
                Comparator.comparingLong(
                    set -> annotation(set, "deployment.kubernetes.io/revision").asLong()))
        : Optional.of(workload);
  }

  private boolean isCurrent(JsonNode pod, JsonNode creator) {
    if (is("Pod") || is("Job")) {
      return true;
    }
    boolean replaced =
        is("DaemonSet")
            && !workload.at("/spec/updateStrategy/type").asText().equals("OnDelete")
            && pod.at("/metadata/labels/pod-template-generation").asLong(Long.MAX_VALUE)
                < annotation(workload, "deprecated.daemonset.template.generation").asLong();
    // An evicted Pod stays around after it has been replaced.
    return !replaced && isOwner(creator, pod) && !PodFaults.phase(pod).equals("Failed");
  }

  private boolean lacksPods(JsonNode creator, List<JsonNode> current) {
    if (is("Pod") || is("Job")) {
      return is("Job") && current.isEmpty();
    }
    String wanted = is("DaemonSet") ? "/status/desiredNumberScheduled" : "/spec/replicas";
    return current.size() < creator.at(wanted).asInt(1);
  }

  /** Events outlive their cause, so one counts only if no Pod has been made since. */
  private static Optional<PodFault> refusal(
      List<JsonNode> events, List<JsonNode> current, Instant now) {
    List<JsonNode> refusals =
        events.stream()
            .filter(event -> event.path("reason").asText().equals("FailedCreate"))
            .filter(
                event ->
                    current.stream()
                        .noneMatch(
                            pod -> KubeTimes.createdAt(pod).isAfter(KubeTimes.lastSeen(event))))
            .toList();
    boolean lasts =
        refusals.stream()
            .anyMatch(
                event -> PodFaults.isOver(PodFaults.GRACE, event.path("firstTimestamp"), now));
    return refusals.stream()
        .filter(event -> lasts)
        .max(Comparator.comparing(KubeTimes::lastSeen))
        .map(PodFaults::ofRefusal);
  }

  private boolean is(String kind) {
    return workload.path("kind").asText().equals(kind);
  }

  private static JsonNode annotation(JsonNode object, String key) {
    return object.at("/metadata/annotations").path(key);
  }

  private static List<JsonNode> ownedBy(List<JsonNode> owners, List<? extends JsonNode> objects) {
    return objects.stream()
        .filter(object -> owners.stream().anyMatch(owner -> isOwner(owner, object)))
        .map(JsonNode.class::cast)
        .toList();
  }

  private static boolean isOwner(JsonNode owner, JsonNode object) {
    return object
        .at("/metadata/ownerReferences")
        .findValuesAsText("uid")
        .contains(owner.at("/metadata/uid").asText());
  }
}
