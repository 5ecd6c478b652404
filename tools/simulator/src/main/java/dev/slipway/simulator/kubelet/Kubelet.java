package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.config.HostnameRules;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.rack.HostFault;
import dev.slipway.simulator.rack.HostHardware;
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
    HostHardware hardware,
    RackView.Talos talos,
    ParsedConfig config) {
  private static final String CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

  /** Returns, by Node name, the kubelets that run and that this control plane would let in. */
  public static Map<String, Kubelet> joining(ParsedConfig controlPlane, RackView rack) {
    Map<String, Kubelet> kubelets = new LinkedHashMap<>();
    for (RackView.Host host : rack.hosts().values()) {
      RackView.Talos talos = host.talos().filter(RackView.Talos::started).orElse(null);
      if (talos == null
          || talos.addresses().isEmpty()
          || host.faults().contains(HostFault.KUBELET)) {
        continue;
      }
      ParsedConfig config = talos.config().orElseThrow();
      if (config.joinsKubernetesOf(controlPlane)
          && !config.at("/machine/kubelet/skipNodeRegistration").asBoolean()) {
        String name = HostnameRules.nodeName(config, talos.hostname().orElseThrow());
        kubelets.putIfAbsent(
            name, new Kubelet(name, published(host), host.hardware(), talos, config));
      }
    }
    return kubelets;
  }

  /** The other address is outside every rack's range, and nothing listens there. */
  private static String published(RackView.Host host) {
    String address = host.talos().orElseThrow().addresses().get(0);
    return host.faults().contains(HostFault.ADDRESS)
        ? address.replaceFirst("^127\\.\\d+", "127.255")
        : address;
  }

  Map<String, String> labels() {
    Map<String, String> labels = config.map("/machine/nodeLabels");
    labels.put("kubernetes.io/hostname", nodeName);
    labels.put("kubernetes.io/os", "linux");
    labels.put("kubernetes.io/arch", "amd64");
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
