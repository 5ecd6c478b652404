package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.work.Kube;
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

/** Writes a Pod's fate into its status, as a kubelet reports it. */
final class PodStatuses {
  private PodStatuses() {}

  static void report(Pod pod, PodFate.Fate fate, String hostAddress, Instant now) {
    String time = Kube.timestamp(now);
    PodStatus status = pod.getStatus();
    if (status.getStartTime() == null) {
      status.setStartTime(time);
    }
    status.setHostIP(hostAddress);
    status.setHostIPs(List.of(new HostIP(hostAddress)));
    status.setPhase(phase(fate));
    List<ContainerStatus> before = status.getContainerStatuses();
    List<ContainerStatus> initBefore = status.getInitContainerStatuses();
    status.setContainerStatuses(
        pod.getSpec().getContainers().stream()
            .map(container -> describe(container, fate, before, time))
            .toList());
    status.setInitContainerStatuses(
        pod.getSpec().getInitContainers().stream()
            .map(container -> describeInit(container, fate, initBefore, time))
            .toList());

    boolean waiting = fate instanceof PodFate.Waiting;
    boolean ready = fate.equals(new PodFate.Running(true));
    boolean gatesOpen =
        pod.getSpec().getReadinessGates().stream()
            .allMatch(gate -> Pods.holds(pod, gate.getConditionType()));
    String why =
        fate.equals(new PodFate.Exited(0))
            ? "PodCompleted"
            : fate instanceof PodFate.Exited ? "PodFailed" : "ContainersNotReady";
    set(
        pod,
        "PodReadyToStartContainers",
        !waiting && !(fate instanceof PodFate.Exited),
        "PodSandboxNotReady",
        time);
    set(
        pod,
        "Initialized",
        !waiting || pod.getSpec().getInitContainers().isEmpty(),
        "ContainersNotInitialized",
        time);
    set(pod, "ContainersReady", ready, why, time);
    set(pod, "Ready", ready && gatesOpen, ready ? "ReadinessGatesNotReady" : why, time);
  }

  /** Writes at once what the controller-manager would write for a Pod on a silent Node. */
  static void reportSilent(Pod pod, Instant now) {
    if (Pods.ready(pod)) {
      set(pod, "Ready", false, "NodeNotReady", Kube.timestamp(now));
    }
  }

  private static String phase(PodFate.Fate fate) {
    if (fate instanceof PodFate.Exited exited) {
      return exited.code() == 0 ? "Succeeded" : "Failed";
    }
    return fate instanceof PodFate.Waiting ? "Pending" : "Running";
  }

  private static ContainerStatus describeInit(
      Container container, PodFate.Fate fate, List<ContainerStatus> before, String time) {
    boolean sidecar = "Always".equals(container.getRestartPolicy());
    if (sidecar || fate instanceof PodFate.Waiting) {
      return describe(container, fate, before, time);
    }
    ContainerStatus done = describe(container, new PodFate.Exited(0), before, time);
    done.setReady(true);
    return done;
  }

  private static ContainerStatus describe(
      Container container, PodFate.Fate fate, List<ContainerStatus> all, String time) {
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
    status.setReady(fate.equals(new PodFate.Running(true)));
    status.setStarted(fate instanceof PodFate.Running);
    status.setRestartCount(before.map(ContainerStatus::getRestartCount).orElse(0));
    status.setLastState(before.map(ContainerStatus::getLastState).orElseGet(ContainerState::new));
    ContainerState state = new ContainerState();
    if (fate instanceof PodFate.Waiting waiting) {
      state.setWaiting(new ContainerStateWaiting(waiting.message(), waiting.reason()));
    } else if (fate instanceof PodFate.Crashing crashing) {
      state.setWaiting(
          new ContainerStateWaiting("the container keeps exiting with code 1", "CrashLoopBackOff"));
      if (crashing.restarts() > status.getRestartCount()) {
        status.setRestartCount(crashing.restarts());
        status.setLastState(new ContainerState(null, exit(1, time, time), null));
      }
    } else if (fate instanceof PodFate.Exited exited) {
      state.setTerminated(
          before
              .map(each -> each.getState().getTerminated())
              .orElseGet(() -> exit(exited.code(), startedAt, time)));
    } else {
      state.setRunning(new ContainerStateRunning(startedAt));
    }
    status.setState(state);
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
