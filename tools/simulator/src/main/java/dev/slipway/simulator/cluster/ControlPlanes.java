package dev.slipway.simulator.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.pki.Pem;
import dev.slipway.servers.Digest;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kubernetes.ClusterKeys;
import dev.slipway.servers.kubernetes.ControlPlaneSpec;
import dev.slipway.simulator.config.MachineConfig;
import dev.slipway.simulator.work.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Turns a machine config into the settings of the real programs. */
final class ControlPlanes {
  /** The parts of a config whose change takes new processes, or new workloads from Talos. */
  private static final String[] READ = {
    "/cluster/controlPlane/endpoint",
    "/cluster/clusterName",
    "/cluster/ca",
    "/cluster/aggregatorCA",
    "/cluster/serviceAccount",
    "/cluster/network",
    "/cluster/apiServer/certSANs",
    "/cluster/apiServer/admissionControl",
    "/cluster/proxy/disabled",
    "/cluster/coreDNS/disabled"
  };

  private ControlPlanes() {}

  static boolean alike(MachineConfig one, MachineConfig other) {
    return one.shares(other, READ);
  }

  /** Writes the admission settings into the folder, and returns what to start there. */
  static ControlPlaneSpec prepare(Path folder, Endpoint endpoint, MachineConfig config) {
    String admission = admission(config);
    // Named for its content, so that a process that read other settings is not adopted.
    String admissionFile = "admission-" + Digest.of(List.of(admission)) + ".json";
    PrivateFiles.createFolder(folder);
    PrivateFiles.write(folder.resolve(admissionFile), admission);
    ClusterKeys keys =
        new ClusterKeys(
            config.authority("/cluster/ca"),
            config.authority("/cluster/aggregatorCA"),
            Pem.readPrivateKey(config.pem("/cluster/serviceAccount/key")));
    return new ControlPlaneSpec(
        folder,
        keys,
        endpoint.host(),
        endpoint.port(),
        config.strings("/cluster/apiServer/certSANs"),
        config.serviceSubnets(),
        Map.of("admission-control-config-file", admissionFile),
        Map.of(
            "allocate-node-cidrs",
            "true",
            "cluster-cidr",
            String.join(",", config.podSubnets()),
            "configure-cloud-routes",
            "false"),
        Map.of());
  }

  /** Only Pod Security is passed on: other plugins' settings can name files and addresses. */
  private static String admission(MachineConfig config) {
    List<JsonNode> plugins =
        config
            .at("/cluster/apiServer/admissionControl")
            .valueStream()
            .filter(plugin -> plugin.path("name").asText().equals("PodSecurity"))
            .toList();
    ObjectNode settings =
        Json.MAPPER
            .createObjectNode()
            .put("apiVersion", "apiserver.config.k8s.io/v1")
            .put("kind", "AdmissionConfiguration");
    settings.putArray("plugins").addAll(plugins);
    return Json.write(settings);
  }
}
