package dev.slipway.talos.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.talos.credentials.SecretsBundle.Part;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The documents that {@code talosctl gen config} adds to the v1alpha1 one, from Talos 1.14 on. */
final class BaseDocuments {
  private static final String CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

  private final BaseConfig base;
  private final ClusterSpec cluster;
  private final List<JsonNode> documents = new ArrayList<>();

  BaseDocuments(BaseConfig base) {
    this.base = base;
    this.cluster = base.cluster();
    host();
    node();
    if (base.controlPlane()) {
      apiServer();
      add("KubeControllerManagerConfig").put("image", base.image("controller-manager"));
      add("KubeSchedulerConfig").put("image", base.image("scheduler"));
      add("KubeProxyConfig").put("image", base.image("proxy"));
      add("KubeFlannelCNIConfig").put("backendType", "vxlan").put("backendPort", 4789);
      add("KubeCoreDNSConfig").put("enabled", true);
    }
  }

  List<JsonNode> all() {
    return documents;
  }

  private void host() {
    add("DiscoveryServiceConfig")
        .put("name", "default")
        .put("endpoint", "https://discovery.talos.dev/");
    add("DiscoveryIdentityConfig")
        .put("clusterID", base.bundle().get(Part.CLUSTER_ID))
        .put("clusterSecret", base.bundle().get(Part.CLUSTER_SECRET));
    ObjectNode install = add("UnattendedInstallConfig");
    install.putObject("installer").put("image", cluster.installer());
    install
        .putObject("provisioning")
        .put("wipe", false)
        .putObject("diskSelector")
        .put("match", "disk.dev_path == \"/dev/sda\"");
    add("ResolverConfig")
        .putObject("hostDNS")
        .put("enabled", true)
        .put("forwardKubeDNSToHost", true);
    add("VolumeConfig").put("name", "EPHEMERAL").putObject("mount").put("secure", true);
    add("FilesystemTrimConfig").put("interval", "168h0m0s");
    add("SecurityProfileConfig").put("workloadIsolation", true);
    add("HostnameConfig").put("auto", "stable");
  }

  private void node() {
    add("KubeClusterConfig")
        .put("clusterName", base.clusterName())
        .put("endpoint", cluster.controlPlaneEndpoint().url());
    ObjectNode node = add("KubeNodeConfig");
    add("KubeletConfig")
        .put("image", base.kubeletImage())
        .put("defaultRuntimeSeccompProfileEnabled", true);
    ObjectNode network =
        add("KubeNetworkConfig").put("dnsDomain", cluster.clusterNetwork().dnsDomain());
    network.set("podSubnets", Json.tree(cluster.clusterNetwork().podSubnets()));
    network.set("serviceSubnets", Json.tree(cluster.clusterNetwork().serviceSubnets()));
    ObjectNode authority = add("KubeAPIServerCAConfig");
    if (base.controlPlane()) {
      node.putObject("labels")
          .put(CONTROL_PLANE, "")
          .put("node.kubernetes.io/exclude-from-external-load-balancers", "");
      node.putObject("taints").put(CONTROL_PLANE, "NoSchedule");
      issuing(authority, Part.KUBERNETES_CERTIFICATE, Part.KUBERNETES_KEY);
    } else {
      authority.putArray("acceptedCAs").add(pem(Part.KUBERNETES_CERTIFICATE));
    }
    add("KubePrismConfig").put("port", 7445);
  }

  private void apiServer() {
    issuing(add("KubeAggregatorCAConfig"), Part.AGGREGATOR_CERTIFICATE, Part.AGGREGATOR_KEY);
    add("KubeAdmissionControlConfig")
        .put("name", "PodSecurity")
        .set("configuration", BaseConfig.podSecurity());
    add("KubeAuditPolicyConfig").set("configuration", BaseConfig.auditPolicy());
    ObjectNode authentication = add("KubeAuthenticationConfig").putObject("configuration");
    authentication
        .putObject("anonymous")
        .put("enabled", true)
        .set(
            "conditions",
            Json.tree(
                Stream.of("/livez", "/readyz", "/healthz")
                    .map(path -> Map.of("path", path))
                    .toList()));
    authentication.putArray("jwt");
    add("KubeAuthorizerConfig").put("name", "node").put("type", "Node");
    add("KubeAuthorizerConfig").put("name", "rbac").put("type", "RBAC");
    ObjectNode encrypted =
        add("KubeEtcdEncryptionConfig").putObject("config").putArray("resources").addObject();
    // Data in etcd names its key, and earlier releases called this one key2.
    encrypted
        .putArray("providers")
        .addObject()
        .putObject("secretbox")
        .putArray("keys")
        .addObject()
        .put("name", "key2")
        .put("secret", base.bundle().get(Part.SECRETBOX_SECRET));
    encrypted.putArray("resources").add("secrets");
    add("KubeServiceAccountConfig")
        .putObject("issuer")
        .put("privateKey", pem(Part.SERVICE_ACCOUNT_KEY))
        .put("issuerURL", cluster.controlPlaneEndpoint().url());
    add("KubeAPIServerConfig").put("image", base.image("apiserver"));
  }

  private void issuing(ObjectNode document, Part certificate, Part key) {
    document.putObject("issuingCA").put("cert", pem(certificate)).put("key", pem(key));
  }

  private String pem(Part part) {
    return new String(Base64.getMimeDecoder().decode(base.bundle().get(part)), UTF_8);
  }

  private ObjectNode add(String kind) {
    ObjectNode document = Json.object().put("apiVersion", "v1alpha1").put("kind", kind);
    documents.add(document);
    return document;
  }
}
