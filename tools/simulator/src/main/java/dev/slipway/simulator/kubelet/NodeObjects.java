package dev.slipway.simulator.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.slipway.simulator.rack.HostHardware;
import dev.slipway.simulator.support.KubeHelpers;
import dev.slipway.simulator.support.PlainJson;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeAddress;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.NodeSystemInfoBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** What a kubelet and Talos write into a Node. */
final class NodeObjects {
  private static final String OWNED_LABELS = "talos.dev/owned-labels";
  private static final String OWNED_ANNOTATIONS = "talos.dev/owned-annotations";
  private static final String OWNED_TAINTS = "talos.dev/owned-taints";

  private static final String CORDONED = "talos.dev/cordoned";

  private NodeObjects() {}

  /**
   * Sets the labels, annotations and taints of the config, and takes away those that it no longer
   * has.
   */
  static void configure(Node node, Kubelet kubelet) {
    Map<String, String> labels = node.getMetadata().getLabels();
    Map<String, String> annotations = node.getMetadata().getAnnotations();
    labels.keySet().removeAll(swapOwned(annotations, OWNED_LABELS, kubelet.labels().keySet()));
    labels.putAll(kubelet.labels());
    annotations
        .keySet()
        .removeAll(swapOwned(annotations, OWNED_ANNOTATIONS, kubelet.annotations().keySet()));
    annotations.putAll(kubelet.annotations());

    List<Taint> wanted = kubelet.taints();
    List<String> keys = wanted.stream().map(Taint::getKey).toList();
    List<String> owned = swapOwned(annotations, OWNED_TAINTS, keys);
    List<Taint> taints = node.getSpec().getTaints();
    taints.removeIf(
        taint ->
            (owned.contains(taint.getKey()) || keys.contains(taint.getKey()))
                && !wanted.contains(taint));
    taints.addAll(wanted.stream().filter(taint -> !taints.contains(taint)).toList());
    // Talos lifts only a cordon of its own.
    if (kubelet.talos().draining()) {
      if (!Objects.equals(node.getSpec().getUnschedulable(), true)) {
        node.getSpec().setUnschedulable(true);
        annotations.put(CORDONED, "true");
      }
    } else if (annotations.remove(CORDONED) != null) {
      node.getSpec().setUnschedulable(null);
    }
  }

  /** Writes the status of a running kubelet. */
  static void report(Node node, Kubelet kubelet, boolean networkReady, Instant now) {
    HostHardware hardware = kubelet.hardware();
    NodeStatus status = node.getStatus();
    Map<String, Quantity> capacity =
        Map.of(
            "cpu", new Quantity(Integer.toString(hardware.cpus())),
            "memory", new Quantity(hardware.memoryGib() + "Gi"),
            "ephemeral-storage", new Quantity("400Gi"),
            "pods", new Quantity("110"));
    status.getCapacity().putAll(capacity);
    status.getAllocatable().putAll(capacity);
    status.setAddresses(
        List.of(
            new NodeAddress(kubelet.address(), "InternalIP"),
            new NodeAddress(kubelet.nodeName(), "Hostname")));
    status.setNodeInfo(
        new NodeSystemInfoBuilder()
            .withArchitecture("amd64")
            .withOperatingSystem("linux")
            .withOsImage("Talos (" + kubelet.talos().image().version() + ")")
            .withKernelVersion("simulated")
            .withContainerRuntimeVersion("simulated://1")
            .withKubeletVersion(kubelet.version())
            .withKubeProxyVersion("")
            .withBootID(kubelet.talos().bootId().toString())
            .withMachineID(kubelet.talos().identity().toString().replace("-", ""))
            .withSystemUUID(UUID.nameUUIDFromBytes(hardware.mac().getBytes(UTF_8)).toString())
            .build());
    noPressure(node, "Memory", "KubeletHasSufficientMemory", "there is enough memory", now);
    noPressure(node, "Disk", "KubeletHasNoDiskPressure", "there is enough disk space", now);
    noPressure(node, "PID", "KubeletHasSufficientPID", "there are enough process ids", now);
    if (networkReady) {
      set(node, "Ready", "True", "KubeletReady", "kubelet is posting ready status", now);
    } else {
      String why = "container runtime network not ready: cni plugin not initialized";
      set(node, "Ready", "False", "KubeletNotReady", why, now);
    }
  }

  /** Writes at once what the controller-manager would write when the Node's lease has run out. */
  static void reportSilent(Node node, Instant now) {
    set(node, "Ready", "Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status.", now);
  }

  /** Returns whether this boot of the kubelet has reported the Node ready. */
  static boolean ready(Node node, Kubelet kubelet) {
    NodeStatus status = node.getStatus();
    return status.getNodeInfo() != null
        && kubelet.talos().bootId().toString().equals(status.getNodeInfo().getBootID())
        && status.getConditions().stream()
            .anyMatch(
                condition ->
                    condition.getType().equals("Ready") && condition.getStatus().equals("True"));
  }

  private static void noPressure(Node node, String on, String reason, String message, Instant now) {
    set(node, on + "Pressure", "False", reason, message, now);
  }

  private static void set(
      Node node, String type, String status, String reason, String message, Instant now) {
    List<NodeCondition> conditions = node.getStatus().getConditions();
    if (conditions.stream()
        .noneMatch(
            condition ->
                condition.getType().equals(type) && condition.getStatus().equals(status))) {
      conditions.removeIf(condition -> condition.getType().equals(type));
      conditions.add(
          new NodeCondition(
              KubeHelpers.timestamp(now),
              KubeHelpers.timestamp(now),
              message,
              reason,
              status,
              type));
    }
  }

  /** Notes the keys that are now Talos' own, and returns those that were. */
  private static List<String> swapOwned(
      Map<String, String> annotations, String note, Collection<String> keys) {
    String before =
        keys.isEmpty() ? annotations.remove(note) : annotations.put(note, PlainJson.write(keys));
    try {
      return before == null
          ? List.of()
          : List.of(PlainJson.MAPPER.readValue(before, String[].class));
    } catch (JsonProcessingException e) {
      return List.of();
    }
  }
}
