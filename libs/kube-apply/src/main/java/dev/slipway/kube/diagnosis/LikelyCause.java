package dev.slipway.kube.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.health.Health;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Picks the one fact that best explains why something did not come up. */
public final class LikelyCause {

  private LikelyCause() {}

  /** Problems of the objects that the failure names rank above those of their neighbours. */
  public static Optional<String> of(String failure, DiagnosisInput input) {
    DiagnosisInput related = input.about(failure);
    return ofPods(related)
        .or(() -> Optional.of("the cluster has no Node").filter(none -> input.nodes().isEmpty()))
        .or(() -> unscheduled(related))
        .or(() -> ofPods(input))
        .or(() -> unhealthy(input.nodes(), node -> "Node " + node.at("/metadata/name").asText()))
        .or(() -> unready(related))
        .or(() -> unscheduled(input))
        .or(() -> unready(input));
  }

  private static Optional<String> ofPods(DiagnosisInput input) {
    return first(input.pods(), LikelyCause::ofContainer)
        .or(() -> first(input.events(), event -> ofEvent(event, input)));
  }

  private static @Nullable String ofContainer(JsonNode pod) {
    return PodFaults.ofContainers(pod, Instant.now()).map(PodFault::message).orElse(null);
  }

  // Events outlive their cause, so one counts only while no Pod of its object is healthy.
  private static @Nullable String ofEvent(JsonNode event, DiagnosisInput input) {
    JsonNode object = event.path("involvedObject");
    String name = object.path("namespace").asText() + "/" + object.path("name").asText();
    String reason = event.path("reason").asText();
    List<JsonNode> pods =
        input.pods().stream().filter(pod -> DiagnosisInput.name(pod).startsWith(name)).toList();
    if (pods.stream().anyMatch(DiagnosisInput::healthy)) {
      return null;
    }
    String message = event.path("message").asText();
    if (reason.equals("FailedCreate") && pods.isEmpty()) {
      return PodFaults.ofRefusal(event).message();
    }
    return !pods.isEmpty() && Set.of("FailedMount", "FailedCreatePodSandBox").contains(reason)
        ? "Pod " + name + " cannot start: " + message
        : null;
  }

  private static Optional<String> unscheduled(DiagnosisInput input) {
    return first(
        input.pods(), pod -> PodFaults.unschedulable(pod).map(PodFault::message).orElse(null));
  }

  private static Optional<String> unready(DiagnosisInput input) {
    return unhealthy(input.pods(), pod -> "Pod " + DiagnosisInput.name(pod));
  }

  private static Optional<String> unhealthy(
      List<JsonNode> objects, Function<JsonNode, String> name) {
    return objects.stream()
        .filter(object -> !DiagnosisInput.healthy(object))
        .findFirst()
        .map(object -> name.apply(object) + ": " + Health.of(object).message());
  }

  private static Optional<String> first(
      List<JsonNode> objects, Function<JsonNode, @Nullable String> cause) {
    return objects.stream().map(cause).filter(Objects::nonNull).findFirst();
  }
}
