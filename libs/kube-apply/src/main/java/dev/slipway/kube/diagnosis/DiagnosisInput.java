package dev.slipway.kube.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.health.Health;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What was read from a cluster for a diagnosis, each object as the API server gave it. */
public record DiagnosisInput(
    List<JsonNode> nodes, List<JsonNode> pods, List<JsonNode> events, List<JsonNode> workloads) {

  private static final String LIST_LIMIT = "limit=500";
  private static final List<ResourceType> WORKLOADS =
      List.of(
          new ResourceType("apps/v1", "Deployment", "deployments", true),
          new ResourceType("apps/v1", "DaemonSet", "daemonsets", true),
          new ResourceType("apps/v1", "StatefulSet", "statefulsets", true),
          new ResourceType("batch/v1", "Job", "jobs", true));

  /** Reads the Nodes and these namespaces. What cannot be read is added to {@code unread}. */
  public static DiagnosisInput read(KubeApi api, List<String> namespaces, List<String> unread) {
    Comparator<JsonNode> byTime = Comparator.comparing(KubeTimes::lastSeen);
    return new DiagnosisInput(
        list(api, ResourceType.NODE, List.of(""), LIST_LIMIT, unread),
        list(api, ResourceType.POD, namespaces, LIST_LIMIT, unread),
        list(
                api,
                ResourceType.EVENT,
                namespaces,
                LIST_LIMIT + "&fieldSelector=type%3DWarning",
                unread)
            .stream()
            .sorted(byTime.reversed())
            .toList(),
        WORKLOADS.stream()
            .flatMap(type -> list(api, type, namespaces, LIST_LIMIT, unread).stream())
            .toList());
  }

  public static List<JsonNode> list(
      KubeApi api, ResourceType type, List<String> namespaces, String query, List<String> unread) {
    List<JsonNode> objects = new ArrayList<>();
    for (String namespace : namespaces) {
      try {
        objects.addAll(api.list(type, namespace, query));
      } catch (ApiFailure failure) {
        failure.rethrowIfWholeCluster();
        unread.add(
            type.kind()
                + "s"
                + (namespace.isEmpty() ? "" : " of " + namespace)
                + ": "
                + failure.message());
      }
    }
    return objects;
  }

  public static String name(JsonNode object) {
    return object.at("/metadata/namespace").asText() + "/" + object.at("/metadata/name").asText();
  }

  /** The first container that is not ready, init containers first. */
  public static Optional<JsonNode> troubledContainer(JsonNode pod) {
    return Stream.of("initContainerStatuses", "containerStatuses")
        .flatMap(list -> pod.path("status").path(list).valueStream())
        .filter(
            container ->
                !container.path("ready").asBoolean()
                    && container.at("/state/terminated/exitCode").asInt(1) != 0)
        .findFirst();
  }

  public static boolean healthy(JsonNode object) {
    return Health.of(object).healthy();
  }

  /**
   * Only the Pods and events of the objects that the failure names. It relies on Pods being named
   * after their owners.
   */
  public DiagnosisInput about(String failure) {
    List<String> named =
        Stream.of(failure.split("[^-./\\w]+", -1))
            .filter(word -> word.contains("/"))
            .map(word -> word.substring(word.lastIndexOf('/') + 1))
            .filter(name -> !name.isEmpty())
            .toList();
    Predicate<String> related =
        name -> named.stream().anyMatch(owner -> (name + "-").startsWith(owner + "-"));
    return new DiagnosisInput(
        List.of(),
        pods.stream().filter(pod -> related.test(pod.at("/metadata/name").asText())).toList(),
        events.stream()
            .filter(event -> related.test(event.at("/involvedObject/name").asText()))
            .toList(),
        List.of());
  }
}
