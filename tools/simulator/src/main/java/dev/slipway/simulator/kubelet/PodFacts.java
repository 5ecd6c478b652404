package dev.slipway.simulator.kubelet;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Questions about a Pod. */
final class PodFacts {
  private static final Set<String> CNI_FOLDERS =
      Set.of("/etc/cni/net.d", "/etc/cni/net.d/", "/etc/cni", "/etc/cni/");

  private PodFacts() {}

  static boolean ready(Pod pod) {
    return holds(pod, "Ready");
  }

  static boolean holds(Pod pod, String condition) {
    return pod.getStatus().getConditions().stream()
        .anyMatch(each -> each.getType().equals(condition) && each.getStatus().equals("True"));
  }

  static boolean finished(Pod pod) {
    return "Succeeded".equals(pod.getStatus().getPhase())
        || "Failed".equals(pod.getStatus().getPhase());
  }

  static boolean onHostNetwork(Pod pod) {
    return Objects.equals(pod.getSpec().getHostNetwork(), true);
  }

  static boolean ofDaemonSet(Pod pod) {
    return pod.getMetadata().getOwnerReferences().stream()
        .anyMatch(owner -> owner.getKind().equals("DaemonSet"));
  }

  static Stream<Container> containers(Pod pod) {
    return Stream.concat(
        pod.getSpec().getInitContainers().stream(), pod.getSpec().getContainers().stream());
  }

  /**
   * Returns whether the Pod is shaped like a CNI: one on each host's own network, writing where the
   * runtime reads.
   */
  static boolean installsCni(Pod pod) {
    Set<String> mounted =
        containers(pod)
            .flatMap(container -> container.getVolumeMounts().stream())
            .map(mount -> mount.getName())
            .collect(Collectors.toSet());
    return onHostNetwork(pod)
        && ofDaemonSet(pod)
        && pod.getSpec().getVolumes().stream()
            .anyMatch(
                volume ->
                    volume.getHostPath() != null
                        && CNI_FOLDERS.contains(volume.getHostPath().getPath())
                        && mounted.contains(volume.getName()));
  }

  /** Returns the name of the Deployment, StatefulSet or other owner, or else the Pod's own. */
  static String workload(Pod pod) {
    String hash = "-" + pod.getMetadata().getLabels().get("pod-template-hash");
    String owner =
        pod.getMetadata().getOwnerReferences().stream()
            .map(OwnerReference::getName)
            .findFirst()
            .orElse(pod.getMetadata().getName());
    return owner.endsWith(hash) ? owner.substring(0, owner.length() - hash.length()) : owner;
  }
}
