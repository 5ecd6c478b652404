package dev.slipway.simulator.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.pki.Pem;
import dev.slipway.servers.Digest;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kubernetes.ClusterKeys;
import dev.slipway.servers.kubernetes.ControlPlaneSpec;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.support.PlainJson;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns a machine config into the settings of the real programs. */
final class ControlPlaneSettings {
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
    "/cluster/apiServer/auditPolicy",
    "/cluster/proxy/disabled",
    "/cluster/coreDNS/disabled"
  };

  /** They log every call, which would slow each simulated site. */
  private static final String TALOS_AUDIT_RULES = "[{\"level\":\"Metadata\"}]";

  private ControlPlaneSettings() {}

  static boolean alike(ParsedConfig one, ParsedConfig other) {
    return one.shares(other, READ);
  }

  /** Writes the admission and audit settings into the folder, and returns what to start there. */
  static ControlPlaneSpec prepare(Path folder, LoopbackEndpoint endpoint, ParsedConfig config) {
    PrivateFiles.createFolder(folder);
    Map<String, String> flags = new HashMap<>();
    flags.put("admission-control-config-file", write(folder, "admission", admission(config)));
    JsonNode audit = config.at("/cluster/apiServer/auditPolicy");
    if (audit.has("rules") && !PlainJson.write(audit.path("rules")).equals(TALOS_AUDIT_RULES)) {
      flags.put("audit-policy-file", write(folder, "audit-policy", PlainJson.write(audit)));
      flags.put("audit-log-path", "audit.log");
      flags.put("audit-log-maxsize", "100");
      flags.put("audit-log-maxbackup", "1");
    }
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
        flags,
        Map.of(
            "allocate-node-cidrs",
            "true",
            "cluster-cidr",
            String.join(",", config.podSubnets()),
            "configure-cloud-routes",
            "false"),
        Map.of());
  }

  /**
   * Returns the file's name, which follows its content: a process that read another is replaced.
   */
  private static String write(Path folder, String stem, String content) {
    String name = stem + "-" + Digest.of(List.of(content)) + ".json";
    PrivateFiles.write(folder.resolve(name), content);
    return name;
  }

  /** Only Pod Security is passed on: other plugins' settings can name files and addresses. */
  private static String admission(ParsedConfig config) {
    List<JsonNode> plugins =
        config
            .at("/cluster/apiServer/admissionControl")
            .valueStream()
            .filter(plugin -> plugin.path("name").asText().equals("PodSecurity"))
            .toList();
    ObjectNode settings =
        PlainJson.MAPPER
            .createObjectNode()
            .put("apiVersion", "apiserver.config.k8s.io/v1")
            .put("kind", "AdmissionConfiguration");
    settings.putArray("plugins").addAll(plugins);
    return PlainJson.write(settings);
  }
}
