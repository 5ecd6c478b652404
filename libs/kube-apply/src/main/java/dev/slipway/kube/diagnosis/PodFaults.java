package dev.slipway.kube.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads faults off Pods and their events. It uses no log and no termination message. */
public final class PodFaults {
  /** For what often passes by itself, such as a Secret that an operator is about to write. */
  static final Duration GRACE = Duration.ofSeconds(5);

  /** For a volume to be provisioned. */
  private static final Duration VOLUME_GRACE = Duration.ofMinutes(1);

  /** A container without a readiness probe is Ready between its crashes. */
  static final Duration PROBATION = Duration.ofSeconds(30);

  private PodFaults() {}

  /** The fault of one Pod, given its events. */
  public static Optional<PodFault> of(JsonNode pod, List<JsonNode> events, Instant now) {
    if (pod.path("metadata").has("deletionTimestamp") || phase(pod).equals("Succeeded")) {
      return Optional.empty();
    }
    return ofNode(pod)
        .or(() -> ofContainers(pod, now))
        .or(() -> unschedulable(pod).filter(fault -> hasWaitedForANode(pod, now)))
        .or(() -> ofMounts(pod, events))
        .filter(
            fault -> fault.missing() == null || isOver(GRACE, pod.at("/status/startTime"), now));
  }

  /**
   * A kubelet gives a reason whenever its Pod is not Ready. The node controller gives none, and
   * leaves the containers as they were. A DaemonSet's Pod also looks so during every planned
   * reboot.
   */
  private static Optional<PodFault> ofNode(JsonNode pod) {
    JsonNode ready = condition(pod, "Ready");
    JsonNode containers = pod.at("/status/containerStatuses");
    boolean lost =
        ready.path("status").asText().equals("False")
            && ready.path("reason").asText().isEmpty()
            && !containers.isEmpty()
            && containers.valueStream().allMatch(container -> container.path("ready").asBoolean())
            && !pod.at("/metadata/ownerReferences/0/kind").asText().equals("DaemonSet");
    String what = "is on the Node " + pod.at("/spec/nodeName").asText() + ", which is not Ready";
    return lost
        ? Optional.of(PodFault.of(pod, "Pod " + DiagnosisInput.name(pod) + " " + what, what))
        : Optional.empty();
  }

  static Optional<PodFault> ofContainers(JsonNode pod, Instant now) {
    boolean forEver = pod.at("/spec/restartPolicy").asText("Always").equals("Always");
    return Stream.concat(
            pod.at("/status/initContainerStatuses")
                .valueStream()
                .map(container -> ofContainer(pod, container, false, now)),
            pod.at("/status/containerStatuses")
                .valueStream()
                .map(container -> ofContainer(pod, container, forEver, now)))
        .flatMap(Optional::stream)
        .findFirst();
  }

  static Optional<PodFault> unschedulable(JsonNode pod) {
    JsonNode scheduled = condition(pod, "PodScheduled");
    String message = " fits no Node: " + scheduled.path("message").asText();
    return scheduled.path("reason").asText().equals("Unschedulable")
        ? Optional.of(PodFault.of(pod, "Pod " + DiagnosisInput.name(pod) + message, "fits no Node"))
        : Optional.empty();
  }

  /** For a FailedCreate event. */
  static PodFault ofRefusal(JsonNode event) {
    JsonNode object = event.path("involvedObject");
    String owner =
        "%s %s/%s"
            .formatted(
                object.path("kind").asText(),
                object.path("namespace").asText(),
                object.path("name").asText());
    String message = event.path("message").asText();
    if (message.contains("violates PodSecurity")) {
      String refusal =
          "Pod Security refuses the Pods of "
              + owner
              + "; if they may use the host, label the namespace pod-security.kubernetes.io/enforce=privileged";
      return new PodFault(refusal, refusal, null);
    }
    String summary = owner + " cannot make its Pods";
    // Each try names another Pod.
    return new PodFault(
        summary + ": " + message.replaceFirst("^.*?pods \"[^\"]*\" is forbidden: ", ""),
        summary,
        null);
  }

  /** Whether only its events can say why it has not started. */
  static boolean awaitsVolumes(JsonNode pod) {
    return phase(pod).equals("Pending")
        && pod.path("spec").hasNonNull("nodeName")
        && !condition(pod, "PodReadyToStartContainers").path("status").asText().equals("True");
  }

  static String phase(JsonNode pod) {
    return pod.at("/status/phase").asText();
  }

  /** A time that is missing counts as long ago. */
  static boolean isOver(Duration span, JsonNode since, Instant now) {
    return !KubeTimes.of(since).plus(span).isAfter(now);
  }

  private static Optional<PodFault> ofContainer(
      JsonNode pod, JsonNode container, boolean forEver, Instant now) {
    String name = "Pod " + DiagnosisInput.name(pod);
    String who = "container " + container.path("name").asText() + " of " + name;
    String waiting = container.at("/state/waiting/reason").asText();
    if (waiting.contains("Image")) {
      String message = "the image " + container.path("image").asText() + " cannot be pulled for ";
      return Optional.of(PodFault.of(pod, message + name, "cannot pull an image"));
    }
    if (waiting.endsWith("Error")) {
      String why = KubeletMessages.ofStart(container.at("/state/waiting/message").asText());
      return Optional.of(PodFault.of(pod, who + " cannot start: " + why, "cannot start"));
    }
    boolean ended = container.path("state").has("terminated");
    JsonNode end = container.path(ended ? "state" : "lastState").path("terminated");
    // A reboot of its Node ends a container for an unknown reason.
    boolean crashed =
        end.isObject()
            && (forEver || end.path("exitCode").asInt() != 0)
            && !end.path("reason").asText().equals("Unknown");
    boolean backsOff = waiting.equals("CrashLoopBackOff");
    if (!backsOff && !(crashed && (ended || isUnproven(pod, container, now)))) {
      return Optional.empty();
    }
    String what =
        end.path("reason").asText().equals("OOMKilled")
            ? "ran out of memory"
            : (backsOff || container.path("restartCount").asInt() > 0 ? "keeps crashing" : "failed")
                + (end.has("exitCode") ? ", with exit code " + end.path("exitCode").asInt() : "");
    return Optional.of(PodFault.of(pod, who + " " + what, what));
  }

  /** Whether a restarted container has run only briefly, or has not been ready since. */
  private static boolean isUnproven(JsonNode pod, JsonNode container, Instant now) {
    JsonNode started = container.at("/state/running/startedAt");
    Instant changed = KubeTimes.of(condition(pod, "Ready").path("lastTransitionTime"));
    return !isOver(PROBATION, started, now)
        || (started.isTextual()
            && !container.path("ready").asBoolean()
            && !isOver(PROBATION, started, changed));
  }

  private static boolean hasWaitedForANode(JsonNode pod, Instant now) {
    JsonNode scheduled = condition(pod, "PodScheduled");
    boolean forVolume = scheduled.path("message").asText().contains("unbound immediate");
    return isOver(forVolume ? VOLUME_GRACE : GRACE, scheduled.path("lastTransitionTime"), now);
  }

  /** Other mounts fail and succeed all the time, as when a kubelet's cache is slow. */
  private static Optional<PodFault> ofMounts(JsonNode pod, List<JsonNode> events) {
    String start = "Pod " + DiagnosisInput.name(pod) + " cannot start: ";
    return events.stream()
        .filter(event -> awaitsVolumes(pod) && event.path("reason").asText().equals("FailedMount"))
        .map(event -> PodFault.of(pod, start + event.path("message").asText(), "cannot start"))
        .filter(fault -> fault.missing() != null)
        .findFirst();
  }

  private static JsonNode condition(JsonNode pod, String type) {
    return pod.at("/status/conditions")
        .valueStream()
        .filter(condition -> condition.path("type").asText().equals(type))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }
}
