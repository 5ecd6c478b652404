package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.traffic.ImageTags;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Decides what becomes of a Pod. Nothing runs, so the tags of its images say how it behaves. */
final class PodBehavior {
  static final String MISSING_SOURCE = "CreateContainerConfigError";

  /** What a kubelet knows beside the Pod itself. */
  record Facts(boolean networkReady, Optional<String> missingSource, Instant now) {}

  sealed interface State {}

  /** No container has started. */
  record Waiting(String reason, String message) implements State {}

  record Running(boolean ready) implements State {}

  record Crashing(int restarts) implements State {}

  record Exited(int code) implements State {}

  private PodBehavior() {}

  static State decide(Pod pod, Facts facts) {
    boolean started = "Running".equals(pod.getStatus().getPhase());
    if (!started && !facts.networkReady() && !PodFacts.onHostNetwork(pod)) {
      return new Waiting("ContainerCreating", "network is not ready: cni plugin not initialized");
    }
    if (!started && facts.missingSource().isPresent()) {
      return new Waiting(MISSING_SOURCE, facts.missingSource().get() + " not found");
    }
    if (tagged(pod, "no-such-image")) {
      return new Waiting("ImagePullBackOff", "the image does not exist");
    }
    if (!started) {
      return new Running(false);
    }
    String restartPolicy = pod.getSpec().getRestartPolicy();
    if (tagged(pod, "crash")) {
      return "Never".equals(restartPolicy)
          ? new Exited(1)
          : new Crashing(restarts(age(pod, facts.now())));
    }
    if (tagged(pod, "never-ready") || (!facts.networkReady() && !PodFacts.onHostNetwork(pod))) {
      return new Running(false);
    }
    return runsToAnEnd(pod) ? new Exited(0) : new Running(true);
  }

  /** Returns how the containers end when the Pod is deleted. */
  static Exited stopped(Pod pod) {
    return new Exited(runsToAnEnd(pod) ? 143 : 0);
  }

  static Duration age(Pod pod, Instant now) {
    return Duration.between(Instant.parse(pod.getStatus().getStartTime()), now);
  }

  /** The pause between restarts doubles, from one second. */
  private static int restarts(Duration age) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, age.toSeconds() + 1));
  }

  private static boolean runsToAnEnd(Pod pod) {
    return "Never".equals(pod.getSpec().getRestartPolicy())
        || "OnFailure".equals(pod.getSpec().getRestartPolicy());
  }

  private static boolean tagged(Pod pod, String word) {
    return PodFacts.containers(pod)
        .anyMatch(container -> ImageTags.endsIn(container.getImage(), word));
  }
}
