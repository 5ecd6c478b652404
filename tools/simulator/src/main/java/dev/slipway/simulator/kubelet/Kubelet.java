package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.config.Hostnames;
import dev.slipway.simulator.config.MachineConfig;
import dev.slipway.simulator.rack.Fault;
import dev.slipway.simulator.rack.Hardware;
import dev.slipway.simulator.rack.RackView;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The kubelet of one running node, as its config sets it up. */
public record Kubelet(
    String nodeName,
    String address,
    Hardware hardware,
    RackView.Talos talos,
    MachineConfig config) {
  private static final String CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

  /** Returns, by Node name, the kubelets that run and that this control plane would let in. */
  public static Map<String, Kubelet> joining(MachineConfig controlPlane, RackView rack) {
    Map<String, Kubelet> kubelets = new LinkedHashMap<>();
    for (RackView.Host host : rack.hosts().values()) {
      host.talos()
          .filter(
              talos ->
                  talos.started()
                      && talos.address().isPresent()
                      && !host.faults().contains(Fault.KUBELET))
          .ifPresent(
              talos -> {
                MachineConfig config = talos.config().orElseThrow();
                if (config.joinsKubernetesOf(controlPlane)
                    && !config.at("/machine/kubelet/skipNodeRegistration").asBoolean()) {
                  String name = Hostnames.nodeName(config, talos.hostname().orElseThrow());
                  kubelets.putIfAbsent(
                      name, new Kubelet(name, published(host), host.hardware(), talos, config));
                }
              });
    }
    return kubelets;
  }

  /** The other address is outside every rack's range, and nothing listens there. */
  private static String published(RackView.Host host) {
    String address = host.talos().flatMap(RackView.Talos::address).orElseThrow();
    return host.faults().contains(Fault.ADDRESS)
        ? address.replaceFirst("^127\\.\\d+", "127.255")
        : address;
  }

  Map<String, String> labels() {
    Map<String, String> labels = config.map("/machine/nodeLabels");
    labels.putAll(
        Map.of(
            "kubernetes.io/hostname",
            nodeName,
            "kubernetes.io/os",
            "linux",
            "kubernetes.io/arch",
            "amd64"));
    if (config.controlPlane()) {
      labels.put(CONTROL_PLANE, "");
    }
    return labels;
  }

  Map<String, String> annotations() {
    Map<String, String> annotations = config.map("/machine/nodeAnnotations");
    String schematic = talos.image().schematic();
    if (schematic != null) {
      annotations.put("extensions.talos.dev/schematic", schematic);
    }
    return annotations;
  }

  List<Taint> taints() {
    List<Taint> taints = new ArrayList<>();
    boolean schedulable =
        config.at("/cluster/allowSchedulingOnControlPlanes").asBoolean()
            || config.at("/cluster/allowSchedulingOnMasters").asBoolean();
    if (config.controlPlane() && !schedulable) {
      taints.add(new TaintBuilder().withKey(CONTROL_PLANE).withEffect("NoSchedule").build());
    }
    config
        .map("/machine/nodeTaints")
        .forEach(
            (key, setting) -> {
              int colon = setting.indexOf(':');
              taints.add(
                  new TaintBuilder()
                      .withKey(key)
                      .withValue(colon > 0 ? setting.substring(0, colon) : null)
                      .withEffect(setting.substring(colon + 1))
                      .build());
            });
    return taints;
  }

  String version() {
    return config.imageTag("/machine/kubelet/image").orElse("v1.34.3");
  }
}
