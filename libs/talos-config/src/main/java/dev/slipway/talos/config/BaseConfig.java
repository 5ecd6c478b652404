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
  boolean controlPlane() {
    return role == MachineSpec.Role.CONTROLPLANE;
  }

  /**
   * Talos 1.12 dropped switches that had become the only behaviour, and began to split the config.
   */
  private boolean before112() {
    return !shape.isAtLeast(TalosRelease.V1_12);
  }

  /** Talos 1.14 moved most settings into documents of their own. */
  private boolean split() {
    return shape.isAtLeast(TalosRelease.V1_14);
  }

  ObjectNode v1alpha1() {
    ObjectNode config =
        Json.object().put("version", "v1alpha1").put("debug", false).put("persist", true);
    machine(config.putObject("machine"));
    ObjectNode section = config.putObject("cluster").put("token", bundle.get(Part.BOOTSTRAP_TOKEN));
    if (controlPlane()) {
      section.putObject("etcd").set("ca", authority(Part.ETCD_CERTIFICATE, Part.ETCD_KEY));
    }
    if (!split()) {
      cluster(section);
    }
    return config;
  }

  List<JsonNode> otherDocuments() {
    if (split()) {
      return new BaseDocuments(this).all();
    }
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
    ObjectNode features = machine.putObject("features").put("diskQuotaSupport", true);
    if (split()) {
      return;
    }
    machine
        .putObject("kubelet")
        .put("image", kubeletImage())
        .put("defaultRuntimeSeccompProfileEnabled", true)
        .put("disableManifestsDirectory", true);
    if (!shape.isAtLeast(TalosRelease.V1_13)) {
      machine.putObject("network");
    }
    ObjectNode install =
        machine
            .putObject("install")
            .put("disk", "/dev/sda")
            .put("image", cluster.installer())
            .put("wipe", false);
    if (before112()) {
      features.put("rbac", true).put("stableHostname", true).put("apidCheckExtKeyUsage", true);
    } else {
      install.put("grubUseUKICmdline", true);
    }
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
  }

  private void apiServer(ObjectNode apiServer) {
    if (before112()) {
      apiServer.putArray("certSANs").add(cluster.controlPlaneEndpoint().host());
      apiServer.put("disablePodSecurityPolicy", true);
    }
    apiServer
        .putArray("admissionControl")
        .addObject()
        .put("name", "PodSecurity")
        .set("configuration", podSecurity());
    apiServer.set("auditPolicy", auditPolicy());
  }

  static JsonNode podSecurity() {
    ObjectNode podSecurity =
        Json.object()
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
    return podSecurity;
  }

  static JsonNode auditPolicy() {
    ObjectNode policy = Json.object().put("apiVersion", "audit.k8s.io/v1").put("kind", "Policy");
    policy.putArray("rules").addObject().put("level", "Metadata");
    return policy;
  }

  /** A worker gets no CA's key. */
  private ObjectNode authority(Part certificate, Part key) {
    return Json.object()
        .put("crt", bundle.get(certificate))
        .put("key", controlPlane() ? bundle.get(key) : "");
  }

  String kubeletImage() {
    return "ghcr.io/siderolabs/kubelet:" + cluster.kubernetesVersion();
  }

  String image(String component) {
    return "registry.k8s.io/kube-" + component + ":" + cluster.kubernetesVersion();
  }
}
