package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.talos.credentials.SecretsBundle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the faults that would cost a host its disks for nothing. It is not all of Talos' own
 * validation.
 */
final class ConfigCheck {
  private static final Map<String, Set<String>> KNOWN_KEYS =
      Map.of(
          "", words("version debug persist machine cluster"),
          "/machine",
              words(
                  """
          type token ca acceptedCAs certSANs controlPlane kubelet pods network disks install files env time
          sysctls sysfs registries systemDiskEncryption features udev logging kernel seccompProfiles
          baseRuntimeSpecOverrides nodeLabels nodeAnnotations nodeTaints"""),
          "/cluster",
              words(
                  """
          id secret controlPlane clusterName network token aescbcEncryptionSecret secretboxEncryptionSecret
          ca acceptedCAs aggregatorCA serviceAccount apiServer controllerManager proxy scheduler discovery
          etcd coreDNS externalCloudProvider extraManifests extraManifestHeaders inlineManifests
          adminKubeconfig allowSchedulingOnMasters allowSchedulingOnControlPlanes"""));

  private ConfigCheck() {}

  /** The first fault, as a clause that follows "the config". */
  static Optional<String> fault(
      List<JsonNode> documents, MachineSpec.Role role, SecretsBundle bundle) {
    List<JsonNode> main = documents.stream().filter(document -> !document.has("kind")).toList();
    if (main.size() != 1 || !main.get(0).path("version").asText().equals("v1alpha1")) {
      return Optional.of("must have exactly one document with version: v1alpha1");
    }
    JsonNode config = main.get(0);
    // This also refuses the type init, with which a node bootstraps etcd by itself.
    if (!config.at("/machine/type").asText().equals(role.wireName())) {
      return Optional.of("must have " + role.wireName() + " at /machine/type, to fit the role");
    }
    if (!config.at("/machine/ca/crt").asText().equals(bundle.get(SecretsBundle.Part.OS_CERTIFICATE))
        || !config
            .at("/cluster/ca/crt")
            .asText()
            .equals(bundle.get(SecretsBundle.Part.KUBERNETES_CERTIFICATE))) {
      return Optional.of(
          "must have the CAs of the Cluster's secrets bundle at /machine/ca and /cluster/ca, or Slipway cannot reach the node");
    }
    if (!config.at("/machine/network/hostname").asText().isEmpty()
        && documents.stream()
            .anyMatch(document -> document.path("kind").asText().equals("HostnameConfig"))) {
      return Optional.of(
          "sets /machine/network/hostname, which Talos refuses beside a HostnameConfig document; leave it out, since a node takes its Machine's name");
    }
    return KNOWN_KEYS.entrySet().stream()
        .flatMap(
            section ->
                config
                    .at(section.getKey())
                    .propertyStream()
                    .map(Map.Entry::getKey)
                    .filter(key -> !section.getValue().contains(key))
                    .map(key -> section.getKey() + "/" + key))
        .sorted()
        .findFirst()
        .map(path -> "has " + path + ", which Talos does not know");
  }

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+", -1));
  }
}
