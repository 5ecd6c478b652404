package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.credentials.SecretsBundle.Part;
import java.util.List;

/** The documents that {@code talosctl gen config} makes, before any patch. */
record BaseConfig(
    String clusterName,
    ClusterSpec cluster,
    SecretsBundle bundle,
    TalosRelease shape,
    MachineSpec.Role role) {
  private boolean controlPlane() {
    return role == MachineSpec.Role.CONTROLPLANE;
  }

  /**
   * Talos 1.12 dropped switches that had become the only behaviour, and began to split the config.
   */
  private boolean before112() {
    return shape.compareTo(TalosRelease.V1_12) < 0;
  }

  ObjectNode v1alpha1() {
    ObjectNode config =
        Json.object().put("version", "v1alpha1").put("debug", false).put("persist", true);
    machine(config.putObject("machine"));
    cluster(config.putObject("cluster"));
    return config;
  }

  List<JsonNode> otherDocuments() {
    return before112()
        ? List.of()
        : List.of(
            Json.object()
                .put("apiVersion", "v1alpha1")
                .put("kind", "HostnameConfig")
                .put("auto", "stable"));
  }

  private void machine(ObjectNode machine) {
    machine.put("type", role.wireName()).put("token", bundle.get(Part.TRUSTD_TOKEN));
    machine.set("ca", authority(Part.OS_CERTIFICATE, Part.OS_KEY));
    machine.putArray("certSANs");
    machine
        .putObject("kubelet")
        .put("image", "ghcr.io/siderolabs/kubelet:" + cluster.kubernetesVersion())
        .put("defaultRuntimeSeccompProfileEnabled", true)
        .put("disableManifestsDirectory", true);
    machine.putObject("network");
    ObjectNode install =
        machine
            .putObject("install")
            .put("disk", "/dev/sda")
            .put("image", cluster.installer())
            .put("wipe", false);
    ObjectNode features = machine.putObject("features");
    if (before112()) {
      features.put("rbac", true).put("stableHostname", true).put("apidCheckExtKeyUsage", true);
    } else {
      install.put("grubUseUKICmdline", true);
    }
    features.put("diskQuotaSupport", true);
    features.putObject("kubePrism").put("enabled", true).put("port", 7445);
    features.putObject("hostDNS").put("enabled", true).put("forwardKubeDNSToHost", true);
    if (controlPlane()) {
      machine
          .putObject("nodeLabels")
          .put("node.kubernetes.io/exclude-from-external-load-balancers", "");
    }
  }

  private void cluster(ObjectNode section) {
    section.put("id", bundle.get(Part.CLUSTER_ID)).put("secret", bundle.get(Part.CLUSTER_SECRET));
    section.putObject("controlPlane").put("endpoint", cluster.controlPlaneEndpoint().url());
    section.put("clusterName", clusterName);
    ObjectNode network =
        section.putObject("network").put("dnsDomain", cluster.clusterNetwork().dnsDomain());
    network.set("podSubnets", Json.tree(cluster.clusterNetwork().podSubnets()));
    network.set("serviceSubnets", Json.tree(cluster.clusterNetwork().serviceSubnets()));
    section.put("token", bundle.get(Part.BOOTSTRAP_TOKEN));
    section.set("ca", authority(Part.KUBERNETES_CERTIFICATE, Part.KUBERNETES_KEY));
    if (controlPlane()) {
      controlPlane(section);
    }
    ObjectNode registries =
        section.putObject("discovery").put("enabled", true).putObject("registries");
    registries.putObject("kubernetes").put("disabled", true);
    registries.putObject("service");
  }

  private void controlPlane(ObjectNode section) {
    section.put("secretboxEncryptionSecret", bundle.get(Part.SECRETBOX_SECRET));
    section.set("aggregatorCA", authority(Part.AGGREGATOR_CERTIFICATE, Part.AGGREGATOR_KEY));
    section.putObject("serviceAccount").put("key", bundle.get(Part.SERVICE_ACCOUNT_KEY));
    apiServer(section.putObject("apiServer").put("image", image("apiserver")));
    section.putObject("controllerManager").put("image", image("controller-manager"));
    section.putObject("proxy").put("image", image("proxy"));
    section.putObject("scheduler").put("image", image("scheduler"));
    section.putObject("etcd").set("ca", authority(Part.ETCD_CERTIFICATE, Part.ETCD_KEY));
  }

  private void apiServer(ObjectNode apiServer) {
    if (before112()) {
      apiServer.putArray("certSANs").add(cluster.controlPlaneEndpoint().host());
      apiServer.put("disablePodSecurityPolicy", true);
    }
    ObjectNode podSecurity =
        apiServer
            .putArray("admissionControl")
            .addObject()
            .put("name", "PodSecurity")
            .putObject("configuration")
            .put("apiVersion", "pod-security.admission.config.k8s.io/v1alpha1")
            .put("kind", "PodSecurityConfiguration");
    podSecurity
        .putObject("defaults")
        .put("audit", "restricted")
        .put("audit-version", "latest")
        .put("enforce", "baseline")
        .put("enforce-version", "latest")
        .put("warn", "restricted")
        .put("warn-version", "latest");
    ObjectNode exemptions = podSecurity.putObject("exemptions");
    exemptions.putArray("namespaces").add("kube-system");
    exemptions.putArray("runtimeClasses");
    exemptions.putArray("usernames");
    apiServer
        .putObject("auditPolicy")
        .put("apiVersion", "audit.k8s.io/v1")
        .put("kind", "Policy")
        .putArray("rules")
        .addObject()
        .put("level", "Metadata");
  }

  /** A worker gets no CA's key. */
  private ObjectNode authority(Part certificate, Part key) {
    return Json.object()
        .put("crt", bundle.get(certificate))
        .put("key", controlPlane() ? bundle.get(key) : "");
  }

  private String image(String component) {
    return "registry.k8s.io/kube-" + component + ":" + cluster.kubernetesVersion();
  }
}
