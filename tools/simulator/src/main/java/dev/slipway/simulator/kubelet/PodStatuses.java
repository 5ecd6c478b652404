package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.support.KubeHelpers;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateRunning;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateTerminatedBuilder;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.HostIP;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Writes a Pod's simulated state into its status, as a kubelet would. */
final class PodStatuses {
  private PodStatuses() {}

  static void report(Pod pod, PodBehavior.State state, String hostAddress, Instant now) {
    String time = KubeHelpers.timestamp(now);
    PodStatus status = pod.getStatus();
    if (status.getStartTime() == null) {
      status.setStartTime(time);
    }
    status.setHostIP(hostAddress);
    status.setHostIPs(List.of(new HostIP(hostAddress)));
    status.setPhase(phase(state));
    List<ContainerStatus> before = status.getContainerStatuses();
    List<ContainerStatus> initBefore = status.getInitContainerStatuses();
    status.setContainerStatuses(
        pod.getSpec().getContainers().stream()
            .map(container -> describe(container, state, before, time))
            .toList());
    status.setInitContainerStatuses(
        pod.getSpec().getInitContainers().stream()
            .map(container -> describeInit(container, state, initBefore, time))
            .toList());

    boolean waiting = state instanceof PodBehavior.Waiting;
    boolean ready = state.equals(new PodBehavior.Running(true));
    boolean gatesOpen =
        pod.getSpec().getReadinessGates().stream()
            .allMatch(gate -> PodFacts.holds(pod, gate.getConditionType()));
    String why =
        state.equals(new PodBehavior.Exited(0))
            ? "PodCompleted"
            : state instanceof PodBehavior.Exited ? "PodFailed" : "ContainersNotReady";
    boolean sandboxed = !waiting && !(state instanceof PodBehavior.Exited);
    boolean initialized = !waiting || pod.getSpec().getInitContainers().isEmpty();
    set(pod, "PodReadyToStartContainers", sandboxed, "PodSandboxNotReady", time);
    set(pod, "Initialized", initialized, "ContainersNotInitialized", time);
    set(pod, "ContainersReady", ready, why, time);
    set(pod, "Ready", ready && gatesOpen, ready ? "ReadinessGatesNotReady" : why, time);
  }

  /** Writes at once what the controller-manager would write for a Pod on a silent Node. */
  static void reportSilent(Pod pod, Instant now) {
    if (PodFacts.ready(pod)) {
      set(pod, "Ready", false, "NodeNotReady", KubeHelpers.timestamp(now));
    }
  }

  private static String phase(PodBehavior.State state) {
    if (state instanceof PodBehavior.Exited exited) {
      return exited.code() == 0 ? "Succeeded" : "Failed";
    }
    return state instanceof PodBehavior.Waiting ? "Pending" : "Running";
  }

  private static ContainerStatus describeInit(
      Container container, PodBehavior.State state, List<ContainerStatus> before, String time) {
    boolean sidecar = "Always".equals(container.getRestartPolicy());
    if (sidecar || state instanceof PodBehavior.Waiting) {
      return describe(container, state, before, time);
    }
    ContainerStatus done = describe(container, new PodBehavior.Exited(0), before, time);
    done.setReady(true);
    return done;
  }

  private static ContainerStatus describe(
      Container container, PodBehavior.State state, List<ContainerStatus> all, String time) {
    Optional<ContainerStatus> before =
        all.stream().filter(each -> each.getName().equals(container.getName())).findFirst();
    String startedAt =
        before
            .map(each -> each.getState().getRunning())
            .map(ContainerStateRunning::getStartedAt)
            .orElse(time);
    ContainerStatus status = new ContainerStatus();
    status.setName(container.getName());
    status.setImage(container.getImage());
    status.setImageID("");
    status.setReady(state.equals(new PodBehavior.Running(true)));
    status.setStarted(state instanceof PodBehavior.Running);
    status.setRestartCount(before.map(ContainerStatus::getRestartCount).orElse(0));
    status.setLastState(before.map(ContainerStatus::getLastState).orElseGet(ContainerState::new));
    ContainerState current = new ContainerState();
    if (state instanceof PodBehavior.Waiting waiting) {
      current.setWaiting(new ContainerStateWaiting(waiting.message(), waiting.reason()));
    } else if (state instanceof PodBehavior.Crashing crashing) {
      current.setWaiting(
          new ContainerStateWaiting("the container keeps exiting with code 1", "CrashLoopBackOff"));
      if (crashing.restarts() > status.getRestartCount()) {
        status.setRestartCount(crashing.restarts());
        status.setLastState(new ContainerState(null, exit(1, time, time), null));
      }
    } else if (state instanceof PodBehavior.Exited exited) {
      current.setTerminated(
          before
              .map(each -> each.getState().getTerminated())
              .orElseGet(() -> exit(exited.code(), startedAt, time)));
    } else {
      current.setRunning(new ContainerStateRunning(startedAt));
    }
    status.setState(current);
    return status;
  }

  private static ContainerStateTerminated exit(int code, String startedAt, String finishedAt) {
    return new ContainerStateTerminatedBuilder()
        .withExitCode(code)
        .withReason(code == 0 ? "Completed" : "Error")
        .withStartedAt(startedAt)
        .withFinishedAt(finishedAt)
        .build();
  }

  private static void set(Pod pod, String type, boolean holds, String whyNot, String time) {
    List<PodCondition> conditions = pod.getStatus().getConditions();
    PodCondition condition =
        conditions.stream()
            .filter(each -> each.getType().equals(type))
            .findFirst()
            .orElseGet(PodCondition::new);
    if (condition.getType() == null) {
      condition.setType(type);
      conditions.add(condition);
    }
    String status = holds ? "True" : "False";
    if (!status.equals(condition.getStatus())) {
      condition.setStatus(status);
      condition.setLastTransitionTime(time);
    }
    condition.setReason(holds ? null : whyNot);
  }
}
