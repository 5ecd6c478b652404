package dev.slipway.talos.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.model.Json;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The settings that Talos 1.14 moved out of the v1alpha1 document. Code that reads a config names a
 * setting by its old place, whichever form the config has.
 */
public final class MovedSettings {
  /** {@code value} turns what the document holds into what the old field would. */
  private record Move(String kind, String pointer, String old, UnaryOperator<JsonNode> value) {}

  /** Only those that something reads. Of two for one old place, the later wins. */
  private static final List<Move> MOVES =
      List.of(
          move("UnattendedInstallConfig", "/installer/image", "/machine/install/image"),
          move("DiscoveryIdentityConfig", "/clusterID", "/cluster/id"),
          move("DiscoveryIdentityConfig", "/clusterSecret", "/cluster/secret"),
          move("KubeClusterConfig", "/clusterName", "/cluster/clusterName"),
          move("KubeClusterConfig", "/endpoint", "/cluster/controlPlane/endpoint"),
          move("KubeNetworkConfig", "/dnsDomain", "/cluster/network/dnsDomain"),
          move("KubeNetworkConfig", "/podSubnets", "/cluster/network/podSubnets"),
          move("KubeNetworkConfig", "/serviceSubnets", "/cluster/network/serviceSubnets"),
          move("KubeletConfig", "/image", "/machine/kubelet/image"),
          move("KubeletConfig", "/extraArgs", "/machine/kubelet/extraArgs"),
          move("KubeNodeConfig", "/skipNodeRegistration", "/machine/kubelet/skipNodeRegistration"),
          move("KubeNodeConfig", "/registerWithFQDN", "/machine/kubelet/registerWithFQDN"),
          move("KubeNodeConfig", "/nodeIP/validSubnets", "/machine/kubelet/nodeIP/validSubnets"),
          move("KubeNodeConfig", "/labels", "/machine/nodeLabels"),
          move("KubeNodeConfig", "/annotations", "/machine/nodeAnnotations"),
          move("KubeNodeConfig", "/taints", "/machine/nodeTaints"),
          new Move(
              "KubeAPIServerCAConfig", "/acceptedCAs/0", "/cluster/ca/crt", MovedSettings::base64),
          new Move(
              "KubeAPIServerCAConfig", "/issuingCA/cert", "/cluster/ca/crt", MovedSettings::base64),
          new Move(
              "KubeAPIServerCAConfig", "/issuingCA/key", "/cluster/ca/key", MovedSettings::base64),
          new Move(
              "KubeAggregatorCAConfig",
              "/issuingCA/cert",
              "/cluster/aggregatorCA/crt",
              MovedSettings::base64),
          new Move(
              "KubeAggregatorCAConfig",
              "/issuingCA/key",
              "/cluster/aggregatorCA/key",
              MovedSettings::base64),
          new Move(
              "KubeServiceAccountConfig",
              "/issuer/privateKey",
              "/cluster/serviceAccount/key",
              MovedSettings::base64),
          move(
              "KubeEtcdEncryptionConfig",
              "/config/resources/0/providers/0/secretbox/keys/0/secret",
              "/cluster/secretboxEncryptionSecret"),
          move("KubeAPIServerConfig", "/image", "/cluster/apiServer/image"),
          move("KubeAPIServerConfig", "/extraArgs", "/cluster/apiServer/extraArgs"),
          move("KubeAPIServerConfig", "/certExtraSANs", "/cluster/apiServer/certSANs"),
          move("KubeAuditPolicyConfig", "/configuration", "/cluster/apiServer/auditPolicy"),
          move("KubeControllerManagerConfig", "/image", "/cluster/controllerManager/image"),
          move("KubeControllerManagerConfig", "/extraArgs", "/cluster/controllerManager/extraArgs"),
          new Move(
              "KubeControllerManagerConfig",
              "/enabled",
              "/machine/controlPlane/controllerManager/disabled",
              MovedSettings::negated),
          move("KubeSchedulerConfig", "/image", "/cluster/scheduler/image"),
          move("KubeSchedulerConfig", "/extraArgs", "/cluster/scheduler/extraArgs"),
          new Move(
              "KubeSchedulerConfig",
              "/enabled",
              "/machine/controlPlane/scheduler/disabled",
              MovedSettings::negated),
          move("KubeProxyConfig", "/image", "/cluster/proxy/image"),
          move("KubeProxyConfig", "/extraArgs", "/cluster/proxy/extraArgs"),
          new Move(
              "KubeProxyConfig", "/enabled", "/cluster/proxy/disabled", MovedSettings::negated),
          move("KubeCoreDNSConfig", "/image", "/cluster/coreDNS/image"),
          new Move(
              "KubeCoreDNSConfig",
              "/enabled",
              "/cluster/coreDNS/disabled",
              MovedSettings::negated));

  private MovedSettings() {}

  /** The v1alpha1 document, with the moved settings of the other documents at their old places. */
  public static JsonNode asV1alpha1(Collection<JsonNode> documents) {
    JsonNode main =
        documents.stream()
            .filter(document -> document.isObject() && !document.has("kind"))
            .findFirst()
            .orElseGet(Json::object);
    List<JsonNode> others =
        documents.stream()
            .filter(document -> kindOf(document).matches("Kube.*|Discovery.*|Unattended.*"))
            .toList();
    if (others.isEmpty()) {
      return main;
    }
    ObjectNode folded = main.deepCopy();
    for (Move move : MOVES) {
      for (JsonNode document : others) {
        JsonNode value = document.at(move.pointer());
        if (kindOf(document).equals(move.kind()) && !value.isMissingNode() && !value.isNull()) {
          JsonPointer old = JsonPointer.compile(move.old());
          folded
              .withObject(old.head())
              .set(old.last().getMatchingProperty(), move.value().apply(value));
        }
      }
    }
    Set<String> kinds = others.stream().map(MovedSettings::kindOf).collect(toSet());
    if (kinds.contains("KubeNetworkConfig") && !kinds.contains("KubeFlannelCNIConfig")) {
      folded.withObject("/cluster/network/cni").put("name", "none");
    }
    if (kinds.contains("KubeNodeConfig")) {
      // It lists the control plane's taint like any other.
      folded.withObject("/cluster").put("allowSchedulingOnControlPlanes", true);
    }
    for (JsonNode document : others) {
      if (kindOf(document).equals("KubeAdmissionControlConfig")) {
        folded
            .withArray("/cluster/apiServer/admissionControl")
            .addObject()
            .put("name", document.path("name").asText())
            .set("configuration", document.path("configuration"));
      }
    }
    return folded;
  }

  /** Where a setting is in a config with these kinds, as {@link ConfigDiff} writes paths. */
  public static String pathOf(String old, Set<String> kinds) {
    return MOVES.stream()
        .filter(move -> move.old().equals(old) && kinds.contains(move.kind()))
        .map(move -> move.kind() + move.pointer())
        .findFirst()
        .orElse(old);
  }

  private static Move move(String kind, String pointer, String old) {
    return new Move(kind, pointer, old, UnaryOperator.identity());
  }

  private static String kindOf(JsonNode document) {
    return document.path("kind").asText();
  }

  private static JsonNode base64(JsonNode pem) {
    return TextNode.valueOf(Base64.getEncoder().encodeToString(pem.asText().getBytes(UTF_8)));
  }

  private static JsonNode negated(JsonNode flag) {
    return BooleanNode.valueOf(!flag.asBoolean());
  }
}
