package dev.slipway.kube.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps the part of a kubelet's message that cannot quote a Secret. The output of a probe or a
 * lifecycle hook can, and so can a container runtime, which repeats the command and environment.
 */
public final class KubeletMessages {
  private static final String WITHHELD = "the details may quote a Secret; see kubectl describe pod";

  private static final Pattern START_FAILURE =
      Pattern.compile(
          "(Error: )?((secret|configmap)s? \"[-.a-z0-9]+\" not found"
              + "|couldn't find key [-.\\w]+ in (Secret|ConfigMap) [-./a-z0-9]+"
              + "|container has runAsNonRoot and image (will run as root|has non-numeric user)"
              + "|container's runAsUser breaks non-root policy"
              + "|ErrImage\\w+|ImagePullBackOff|InvalidImageName"
              + "|Failed to pull image .*)");
  private static final Pattern PROBE = Pattern.compile("(Liveness|Readiness|Startup) probe \\w+");
  private static final Pattern PROBE_FAILURE =
      Pattern.compile(
          "HTTP probe failed with statuscode: \\d{3}|connection refused|no route to host"
              + "|context deadline exceeded|timed out");

  private KubeletMessages() {}

  /** Why a container could not be created or started. */
  static String ofStart(String message) {
    Matcher known = START_FAILURE.matcher(message);
    if (known.lookingAt()) {
      return known.group();
    }
    return message.contains("executable file not found")
        ? "its executable was not found"
        : WITHHELD;
  }

  /** The message of an event about any object. */
  public static String ofEvent(JsonNode event) {
    String message = event.path("message").asText();
    if (!event.at("/involvedObject/kind").asText().equals("Pod")) {
      return message;
    }
    return switch (event.path("reason").asText()) {
      case "Failed" -> ofStart(message);
      case "Unhealthy", "ProbeWarning" -> ofProbe(message);
      case "FailedPostStartHook", "FailedPreStopHook", "FailedSync", "FailedKillPod" -> WITHHELD;
      default -> message;
    };
  }

  private static String ofProbe(String message) {
    Matcher probe = PROBE.matcher(message);
    Matcher failure = PROBE_FAILURE.matcher(message);
    return (probe.lookingAt() ? probe.group() + ": " : "")
        + (failure.find() ? failure.group() : WITHHELD);
  }
}
