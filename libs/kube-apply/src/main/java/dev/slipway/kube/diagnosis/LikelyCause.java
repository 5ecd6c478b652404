package dev.slipway.kube.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.health.Health;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Picks the one fact that best explains why something did not come up. */
public final class LikelyCause {
  private static final Set<String> PULL_FAULTS =
      Set.of("ErrImagePull", "ImagePullBackOff", "InvalidImageName");

  private LikelyCause() {}

  /** What concerns the objects that the failure names comes before their neighbours' trouble. */
  public static Optional<String> of(String failure, DiagnosisInput scene) {
    DiagnosisInput near = scene.about(failure);
    return ofPods(near)
        .or(
            () ->
                scene.nodes().isEmpty() ? Optional.of("the cluster has no Node") : Optional.empty())
        .or(() -> unscheduled(near))
        .or(() -> ofPods(scene))
        .or(
            () ->
                first(
                    scene.nodes(),
                    node ->
                        DiagnosisInput.healthy(node)
                            ? null
                            : "Node "
                                + node.at("/metadata/name").asText()
                                + ": "
                                + Health.of(node).message()))
        .or(() -> unready(near))
        .or(() -> unscheduled(scene))
        .or(() -> unready(scene));
  }

  private static Optional<String> ofPods(DiagnosisInput scene) {
    return first(scene.pods(), LikelyCause::ofContainer)
        .or(() -> first(scene.events(), event -> ofEvent(event, scene)));
  }

  private static @Nullable String ofContainer(JsonNode pod) {
    JsonNode container = DiagnosisInput.troubledContainer(pod).orElse(null);
    if (container == null) {
      return null;
    }
    String who =
        "container " + container.path("name").asText() + " of Pod " + DiagnosisInput.name(pod);
    String reason = container.at("/state/waiting/reason").asText();
    JsonNode end =
        container
            .path(container.path("state").has("terminated") ? "state" : "lastState")
            .path("terminated");
    if (PULL_FAULTS.contains(reason)) {
      return "the image "
          + container.path("image").asText()
          + " cannot be pulled for Pod "
          + DiagnosisInput.name(pod);
    }
    if (reason.startsWith("CreateContainer")) {
      return who + " cannot start: " + container.at("/state/waiting/message").asText();
    }
    if (end.path("reason").asText().equals("OOMKilled")) {
      return who + " ran out of memory";
    }
    if (reason.equals("CrashLoopBackOff") || container.path("state").has("terminated")) {
      return who
          + (reason.isEmpty() ? " failed" : " keeps crashing")
          + (end.has("exitCode") ? ", with exit code " + end.path("exitCode").asInt() : "");
    }
    return null;
  }

  // Events outlive their cause, so one counts only while no Pod of its object is healthy.
  private static @Nullable String ofEvent(JsonNode event, DiagnosisInput scene) {
    JsonNode object = event.path("involvedObject");
    String name = object.path("namespace").asText() + "/" + object.path("name").asText();
    String reason = event.path("reason").asText();
    List<JsonNode> pods =
        scene.pods().stream().filter(pod -> DiagnosisInput.name(pod).startsWith(name)).toList();
    if (pods.stream().anyMatch(DiagnosisInput::healthy)) {
      return null;
    }
    String message = event.path("message").asText();
    if (reason.equals("FailedCreate") && pods.isEmpty()) {
      return message.contains("violates PodSecurity")
          ? "Pod Security refuses the Pods of "
              + object.path("kind").asText()
              + " "
              + name
              + "; if they may use the host, label the namespace pod-security.kubernetes.io/enforce=privileged"
          : object.path("kind").asText() + " " + name + " cannot make its Pods: " + message;
    }
    return !pods.isEmpty() && Set.of("FailedMount", "FailedCreatePodSandBox").contains(reason)
        ? "Pod " + name + " cannot start: " + message
        : null;
  }

  private static Optional<String> unscheduled(DiagnosisInput scene) {
    return first(
        scene.pods(),
        pod ->
            pod.at("/status/conditions")
                .valueStream()
                .filter(condition -> condition.path("reason").asText().equals("Unschedulable"))
                .map(
                    condition ->
                        "Pod "
                            + DiagnosisInput.name(pod)
                            + " fits no Node: "
                            + condition.path("message").asText())
                .findFirst()
                .orElse(null));
  }

  private static Optional<String> unready(DiagnosisInput scene) {
    return first(
        scene.pods(),
        pod ->
            DiagnosisInput.healthy(pod)
                ? null
                : "Pod " + DiagnosisInput.name(pod) + ": " + Health.of(pod).message());
  }

  private static Optional<String> first(
      List<JsonNode> objects, Function<JsonNode, @Nullable String> cause) {
    return objects.stream().map(cause).filter(Objects::nonNull).findFirst();
  }
}
