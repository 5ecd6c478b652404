package dev.slipway.simulator.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.talos.config.DocumentRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The part of a later Talos' config that talosctl 1.12 can judge, which is the newest that Slipway
 * can install.
 */
final class OlderConfigView {
  /** Later releases allow more names and sizes in these. */
  private static final Set<String> RELAXED =
      Set.of(
          "LinkAliasConfig",
          "VolumeConfig",
          "UserVolumeConfig",
          "RawVolumeConfig",
          "SwapVolumeConfig");

  private OlderConfigView() {}

  static String of(ParsedConfig config) {
    ObjectNode main = config.at("").deepCopy();
    for (JsonNode flags : main.findValues("extraArgs")) {
      if (flags instanceof ObjectNode values) {
        values.properties().stream()
            .filter(flag -> flag.getValue().isArray())
            .forEach(flag -> flag.setValue(values.textNode("")));
      }
    }
    if (main.at("/cluster/network/cni/flannel") instanceof ObjectNode flannel) {
      flannel.remove("kubeNetworkPoliciesEnabled");
    }
    if (!config.document("UnattendedInstallConfig").isMissingNode()) {
      main.withObject("/machine/install").put("disk", "/dev/sda");
    }
    List<JsonNode> documents = new ArrayList<>(List.of(main));
    config.documents().stream()
        .filter(
            document -> document.has("kind") && !RELAXED.contains(document.path("kind").asText()))
        .filter(
            document -> DocumentRules.objection(List.of(document), TalosRelease.V1_12).isEmpty())
        .forEach(documents::add);
    return YamlWriter.writeAll(documents);
  }
}
