package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.simulator.support.KubeHelpers;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;

/**
 * The workloads that Talos brings to a cluster. Like Talos, this creates what is missing and
 * updates nothing.
 */
final class TalosWorkloads {
  private TalosWorkloads() {}

  static void create(KubernetesClient client, ParsedConfig config, TalosImage talos) {
    for (HasMetadata workload :
        KubeHelpers.manifests(client, TalosWorkloads.class, "talos-workloads.yaml")) {
      boolean unwanted =
          switch (workload.getMetadata().getName()) {
            case "kube-flannel" ->
                config.string("/cluster/network/cni/name", "flannel").equals("none");
            case "kube-proxy" -> config.at("/cluster/proxy/disabled").asBoolean();
            default -> config.at("/cluster/coreDNS/disabled").asBoolean();
          };
      if (workload instanceof DaemonSet proxy
          && workload.getMetadata().getName().equals("kube-proxy")) {
        Container container = proxy.getSpec().getTemplate().getSpec().getContainers().get(0);
        container.setImage(config.string("/cluster/proxy/image", container.getImage()));
      }
      if (workload instanceof Deployment dns) {
        Container container = dns.getSpec().getTemplate().getSpec().getContainers().get(0);
        container.setImage(config.string("/cluster/coreDNS/image", talos.coreDnsImage()));
      }
      if (!unwanted) {
        KubeHelpers.createIfAbsent(client, workload);
      }
    }
  }
}
