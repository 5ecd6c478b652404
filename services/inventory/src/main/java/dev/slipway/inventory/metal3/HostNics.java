package dev.slipway.inventory.metal3;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.network.Nic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads a BareMetalHost's network cards. */
final class HostNics {
  private HostNics() {}

  /** Inspection lists a dual-stack NIC twice, and may say of several that they can boot. */
  static List<Nic> of(JsonNode spec, JsonNode hardware) {
    Map<String, JsonNode> byMac = new LinkedHashMap<>();
    hardware.path("nics").forEach(nic -> byMac.putIfAbsent(macIn(nic.path("mac")), nic));
    byMac.keySet().removeIf(mac -> !Nic.isMac(mac));
    String boot =
        Optional.of(macIn(spec.path("bootMACAddress")))
            .filter(byMac::containsKey)
            .or(
                () ->
                    byMac.entrySet().stream()
                        .filter(nic -> byMac.size() == 1 || nic.getValue().path("pxe").asBoolean())
                        .map(Map.Entry::getKey)
                        .findFirst())
            .orElse("");
    return byMac.entrySet().stream()
        .map(
            nic ->
                new Nic(
                    nic.getValue().path("name").asText(), nic.getKey(), nic.getKey().equals(boot)))
        .toList();
  }

  private static String macIn(JsonNode text) {
    return text.asText().toLowerCase(Locale.ROOT);
  }
}
