package dev.slipway.simulator.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** Which config changes a running node takes without a reboot. */
public final class RebootRules {
  private static final List<String> LIVE_MACHINE_FIELDS =
      List.of(
          "ca",
          "acceptedCAs",
          "time",
          "certSANs",
          "install",
          "network",
          "sysfs",
          "sysctls",
          "logging",
          "controlPlane",
          "kubelet",
          "kernel",
          "registries",
          "pods",
          "seccompProfiles",
          "nodeAnnotations",
          "nodeLabels",
          "nodeTaints");
  private static final List<String> LIVE_FEATURES =
      List.of(
          "kubernetesTalosAPIAccess",
          "kubePrism",
          "hostDNS",
          "imageCache",
          "nodeAddressSortAlgorithm");

  private RebootRules() {}

  public static boolean needsReboot(ParsedConfig running, ParsedConfig next) {
    return !readAtBoot(running).equals(readAtBoot(next));
  }

  private static JsonNode readAtBoot(ParsedConfig config) {
    ObjectNode rest = config.at("").deepCopy();
    rest.remove(List.of("debug", "cluster"));
    if (rest.path("machine") instanceof ObjectNode machine) {
      machine.remove(LIVE_MACHINE_FIELDS);
      if (machine.path("features") instanceof ObjectNode features) {
        features.remove(LIVE_FEATURES);
      }
    }
    return rest;
  }
}
