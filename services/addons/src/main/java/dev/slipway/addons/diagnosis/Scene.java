package dev.slipway.addons.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.health.Health;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What was read from a cluster for a diagnosis, each object as the API server gave it. */
record Scene(
    List<JsonNode> nodes, List<JsonNode> pods, List<JsonNode> events, List<JsonNode> workloads) {

  static String name(JsonNode object) {
    return object.at("/metadata/namespace").asText() + "/" + object.at("/metadata/name").asText();
  }

  /** The first container that is not ready, init containers first. */
  static Optional<JsonNode> troubledContainer(JsonNode pod) {
    return Stream.of("initContainerStatuses", "containerStatuses")
        .flatMap(list -> pod.path("status").path(list).valueStream())
        .filter(
            container ->
                !container.path("ready").asBoolean()
                    && container.at("/state/terminated/exitCode").asInt(1) != 0)
        .findFirst();
  }

  static boolean healthy(JsonNode object) {
    return Health.of(object).healthy();
  }

  /**
   * Only what belongs to the objects that the failure names, by the habit of naming a Pod after its
   * owner.
   */
  Scene about(String failure) {
    List<String> named =
        Stream.of(failure.split("[^-./\\w]+", -1))
            .filter(word -> word.contains("/"))
            .map(word -> word.substring(word.lastIndexOf('/') + 1))
            .filter(name -> !name.isEmpty())
            .toList();
    Predicate<String> related =
        name -> named.stream().anyMatch(owner -> (name + "-").startsWith(owner + "-"));
    return new Scene(
        List.of(),
        pods.stream().filter(pod -> related.test(pod.at("/metadata/name").asText())).toList(),
        events.stream()
            .filter(event -> related.test(event.at("/involvedObject/name").asText()))
            .toList(),
        List.of());
  }
}
