package dev.slipway.talos.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.credentials.SecretsBundle.Part;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Finds the faults that would leave a host wiped and unable to boot or join. It is not all of
 * Talos' own validation.
 */
final class ConfigCheck {
  /** Where Talos lets a config create a file: in /var, a static Pod, and the CRI's own settings. */
  private static final Pattern CREATABLE =
      Pattern.compile(
          "/*var/.+|/etc/kubernetes/manifests/[^/]+|/etc/cri/conf\\.d/20-customization\\.part");

  /**
   * By section, the flags that Talos sets itself. It accepts a config with one, and then never
   * starts the program.
   */
  private static final Map<String, String> RESERVED_FLAGS =
      Map.of(
          "/machine/kubelet",
              "bootstrap-kubeconfig kubeconfig container-runtime container-runtime-endpoint config cert-dir",
          "/cluster/apiServer",
              """
          etcd-servers etcd-cafile etcd-certfile etcd-keyfile client-ca-file requestheader-client-ca-file
          proxy-client-cert-file proxy-client-key-file encryption-provider-config kubelet-client-certificate
          kubelet-client-key service-account-key-file service-account-signing-key-file tls-cert-file
          tls-private-key-file authorization-config""",
          "/cluster/controllerManager",
              """
          cluster-signing-cert-file cluster-signing-key-file authentication-kubeconfig authorization-kubeconfig
          root-ca-file service-account-private-key-file""",
          "/cluster/scheduler",
              "kubeconfig authentication-kubeconfig authorization-kubeconfig config",
          "/cluster/proxy", "kubeconfig",
          "/cluster/etcd",
              """
          name data-dir auto-tls peer-auto-tls listen-peer-urls listen-client-urls client-cert-auth cert-file
          key-file trusted-ca-file peer-client-cert-auth peer-cert-file peer-key-file peer-trusted-ca-file""");

  private ConfigCheck() {}

  static void check(List<ConfigDocument> documents, MachineSpec.Role role, SecretsBundle bundle) {
    Map<ConfigDocument.Id, JsonNode> byId = new HashMap<>();
    for (ConfigDocument document : documents) {
      require(
          byId.put(document.id(), document.content()) == null,
          "has two documents " + document.id());
      require(
          !document.type().keys().containsKey("name") || !document.id().name().isEmpty(),
          "has a " + document.id() + " without a name");
    }
    DocumentRules.check(documents);
    JsonNode config = MovedSettings.asV1alpha1(byId.values());
    require(
        config.path("version").asText().equals("v1alpha1"),
        "must have a document with version: v1alpha1");
    // This also refuses the type init, with which a node bootstraps etcd by itself.
    require(
        config.at("/machine/type").asText().equals(role.wireName()),
        "must have " + role.wireName() + " at /machine/type, to fit the role");
    require(
        config.at("/machine/ca/crt").asText().equals(bundle.get(Part.OS_CERTIFICATE))
            && samePem(
                config.at("/cluster/ca/crt").asText(), bundle.get(Part.KUBERNETES_CERTIFICATE)),
        "must have the CAs of the Cluster's secrets bundle at /machine/ca and at /cluster/ca or in KubeAPIServerCAConfig, or Slipway cannot reach the node");
    config.at("/machine/files").forEach(ConfigCheck::checkFile);
    Set<String> kinds = byId.keySet().stream().map(ConfigDocument.Id::kind).collect(toSet());
    new TreeMap<>(RESERVED_FLAGS)
        .forEach(
            (section, flags) -> {
              // A worker runs nothing from /cluster.
              if (role == MachineSpec.Role.CONTROLPLANE || section.startsWith("/machine")) {
                String place = section + "/extraArgs";
                checkFlags(config.at(place), MovedSettings.pathOf(place, kinds), flags);
              }
            });
    JsonNode hostname = byId.get(new ConfigDocument.Id("HostnameConfig", ""));
    if (hostname != null) {
      checkHostname(config, hostname);
    }
  }

  /** Both are base64. YAML's ways to write a block differ in its last line break. */
  private static boolean samePem(String one, String other) {
    try {
      Base64.Decoder decoder = Base64.getMimeDecoder();
      return new String(decoder.decode(one), UTF_8)
          .strip()
          .equals(new String(decoder.decode(other), UTF_8).strip());
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  /** Talos validates neither rule, and stops each boot at a file that breaks one. */
  private static void checkFile(JsonNode file) {
    String op = file.path("op").asText();
    require(
        Set.of("create", "overwrite", "append").contains(op),
        "has an entry of /machine/files whose op is not create, overwrite or append, so the node would fail at each boot");
    require(
        !op.equals("create") || CREATABLE.matcher(file.path("path").asText()).matches(),
        "has an entry of /machine/files that creates a file outside /var, so the node would fail at each boot");
  }

  private static void checkFlags(JsonNode given, String place, String reserved) {
    for (String flag : reserved.split("\\s+", -1)) {
      require(
          !given.has(flag),
          "has %s in %s, which only Talos may set, so the program would never start"
              .formatted(flag, place));
    }
  }

  private static void checkHostname(JsonNode config, JsonNode document) {
    require(
        config.at("/machine/network/hostname").asText().isEmpty(),
        "sets /machine/network/hostname, which Talos refuses beside a HostnameConfig document; leave it out, since a node takes its Machine's name, or use the strategic patch {apiVersion: v1alpha1, kind: HostnameConfig, hostname: NAME, auto: \"off\"}");
    require(
        !config.at("/machine/features/stableHostname").asBoolean(),
        "sets /machine/features/stableHostname, which Talos refuses beside a HostnameConfig document; leave it out");
    require(
        document.path("hostname").asText().isEmpty()
            || document.path("auto").asText("off").equals("off"),
        "has a HostnameConfig with both hostname and auto; add auto: \"off\" to the patch");
  }

  private static void require(boolean rule, String clause) {
    if (!rule) {
      throw new DocumentFault(clause);
    }
  }
}
