package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.slipway.model.kinds.cluster.TalosRelease;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Which documents a Talos release takes, and which it refuses side by side. */
public final class DocumentRules {
  /**
   * Fields of the v1alpha1 document that Talos refuses beside a document of this kind.
   *
   * @param when the part of that document that must be there; empty for any
   */
  private record Conflict(String kind, String when, List<String> fields) {}

  private static final List<Conflict> CONFLICTS =
      List.of(
          conflict("UnattendedInstallConfig", "/machine/install"),
          conflict("DiscoveryIdentityConfig", "/cluster/id", "/cluster/secret"),
          conflict("DiscoveryServiceConfig", "/cluster/discovery"),
          conflict(
              "ResolverConfig",
              "/machine/network/nameservers",
              "/machine/network/searchDomains",
              "/machine/network/disableSearchDomain"),
          new Conflict("ResolverConfig", "/hostDNS", List.of("/machine/features/hostDNS")),
          new Conflict(
              "VolumeConfig EPHEMERAL",
              "/encryption",
              List.of("/machine/systemDiskEncryption/ephemeral")),
          conflict("KubeSpanConfig", "/machine/network/kubespan"),
          conflict("ImageCacheConfig", "/machine/features/imageCache"),
          conflict("CRIBaseRuntimeSpecConfig", "/machine/baseRuntimeSpecOverrides"),
          conflict("KubeClusterConfig", "/cluster/clusterName", "/cluster/controlPlane/endpoint"),
          conflict("KubeNetworkConfig", "/cluster/network"),
          conflict("KubeFlannelCNIConfig", "/cluster/network"),
          conflict(
              "KubeNodeConfig",
              "/machine/kubelet/nodeIP",
              "/machine/kubelet/registerWithFQDN",
              "/machine/kubelet/skipNodeRegistration",
              "/machine/nodeLabels",
              "/machine/nodeAnnotations",
              "/machine/nodeTaints",
              "/cluster/allowSchedulingOnControlPlanes",
              "/cluster/allowSchedulingOnMasters"),
          conflict("KubeletConfig", "/machine/kubelet"),
          conflict("KubeCredentialProviderConfig", "/machine/kubelet"),
          conflict("KubePrismConfig", "/machine/features/kubePrism"),
          conflict("KubeTalosAPIAccessConfig", "/machine/features/kubernetesTalosAPIAccess"),
          conflict("KubeAPIServerCAConfig", "/cluster/ca"),
          conflict("KubeAggregatorCAConfig", "/cluster/aggregatorCA"),
          conflict("KubeServiceAccountConfig", "/cluster/serviceAccount"),
          conflict(
              "KubeEtcdEncryptionConfig",
              "/cluster/secretboxEncryptionSecret",
              "/cluster/aescbcEncryptionSecret"),
          conflict("KubeAdmissionControlConfig", "/cluster/apiServer/admissionControl"),
          conflict("KubeAuthorizerConfig", "/cluster/apiServer/admissionControl"),
          conflict("KubeAuditPolicyConfig", "/cluster/apiServer/auditPolicy"),
          conflict(
              "KubeAPIServerConfig",
              "/cluster/apiServer",
              "/cluster/controlPlane/localAPIServerPort"),
          conflict(
              "KubeControllerManagerConfig",
              "/cluster/controllerManager",
              "/machine/controlPlane/controllerManager"),
          conflict("KubeSchedulerConfig", "/cluster/scheduler", "/machine/controlPlane/scheduler"),
          conflict("KubeProxyConfig", "/cluster/proxy"),
          conflict("KubeCoreDNSConfig", "/cluster/coreDNS"));

  private static final Set<String> CONTROL_PLANE_ONLY =
      Set.of(
          "KubeAPIServerConfig",
          "KubeAdmissionControlConfig",
          "KubeAggregatorCAConfig",
          "KubeAuditPolicyConfig",
          "KubeAuthenticationConfig",
          "KubeAuthorizerConfig",
          "KubeControllerManagerConfig",
          "KubeCoreDNSConfig",
          "KubeEtcdEncryptionConfig",
          "KubeFlannelCNIConfig",
          "KubeProxyConfig",
          "KubeSchedulerConfig",
          "KubeServiceAccountConfig",
          "KubeTalosAPIAccessConfig");

  private DocumentRules() {}

  /** Why that release would not take these documents, as a clause that quotes no value. */
  public static Optional<String> objection(Collection<JsonNode> documents, TalosRelease release) {
    try {
      check(
          documents.stream()
              .map(document -> ConfigDocument.read(document, ConfigSchema.of(release)))
              .toList());
      return Optional.empty();
    } catch (DocumentFault e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  static void check(List<ConfigDocument> documents) {
    JsonNode main =
        documents.stream()
            .filter(document -> document.id().kind().equals(ConfigSchema.MAIN))
            .map(ConfigDocument::content)
            .findFirst()
            .orElse(MissingNode.getInstance());
    for (ConfigDocument document : documents) {
      String kind = document.id().kind();
      if (CONTROL_PLANE_ONLY.contains(kind) && main.at("/machine/type").asText().equals("worker")) {
        throw new DocumentFault(
            "has a " + kind + ", which Talos refuses on a worker; move it to controlPlaneConfig");
      }
      for (Conflict conflict : CONFLICTS) {
        if ((conflict.kind().equals(kind) || conflict.kind().equals(document.id().toString()))
            && !document.content().at(conflict.when()).isEmpty()) {
          conflict.fields().stream()
              .filter(field -> isSet(main.at(field), field))
              .findFirst()
              .ifPresent(
                  field -> {
                    throw new DocumentFault(
                        "sets %s, which Talos refuses beside a %s document; make the setting in that document%s"
                            .formatted(
                                field,
                                kind,
                                main.at(field).has("cni")
                                    ? ", and for no CNI, delete the KubeFlannelCNIConfig document with $patch: delete"
                                    : ""));
                  });
        }
      }
    }
  }

  /** To Talos an empty section is still there, and so is {@code false}, with one exception. */
  private static boolean isSet(JsonNode value, String field) {
    if (value.isBoolean()) {
      return value.asBoolean() || !field.endsWith("/disableSearchDomain");
    }
    return value.isArray() ? !value.isEmpty() : !ConfigEncoder.isZero(value);
  }

  private static Conflict conflict(String kind, String... fields) {
    return new Conflict(kind, "", List.of(fields));
  }
}
