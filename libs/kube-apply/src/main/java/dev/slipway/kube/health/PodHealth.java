package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.stream.Stream;

/** A Pod that runs for ever is healthy when Ready; one that runs to an end, when it succeeded. */
final class PodHealth {
  private PodHealth() {}

  static Health of(JsonNode pod) {
    String phase = pod.at("/status/phase").asText();
    if (phase.equals("Succeeded")) {
      return Health.HEALTHY;
    }
    if (phase.equals("Failed")) {
      String reason = pod.at("/status/reason").asText();
      return Health.degraded(reason.isEmpty() ? "failed" : "failed: " + reason);
    }
    if (!pod.at("/spec/restartPolicy").asText("Always").equals("Always")) {
      return Health.progressing("not complete yet");
    }
    Conditions conditions = Conditions.of(pod);
    if (conditions.isTrue("Ready")) {
      return Health.HEALTHY;
    }
    return Stream.of("initContainerStatuses", "containerStatuses")
        .flatMap(field -> pod.path("status").path(field).valueStream())
        .flatMap(container -> problemOf(container).stream())
        .findFirst()
        .orElseGet(
            () ->
                Health.progressing(
                    conditions.isFalse("PodScheduled") ? "not scheduled yet" : "not Ready yet"));
  }

  // A failing container cycles through several states. They share one message, so that the status
  // is stable.
  private static Optional<Health> problemOf(JsonNode container) {
    String subject = "container " + container.path("name").asText();
    String waiting = container.at("/state/waiting/reason").asText();
    if (waiting.contains("Image")) {
      return Optional.of(Health.degraded(subject + " cannot get its image"));
    }
    if (waiting.equals("CrashLoopBackOff")
        || container.at("/state/terminated/exitCode").asInt() != 0) {
      return Optional.of(Health.degraded(subject + " keeps failing"));
    }
    return waiting.endsWith("Error")
        ? Optional.of(Health.degraded(subject + " cannot start: " + waiting))
        : Optional.empty();
  }
}
