package dev.slipway.simulator.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.regex.Pattern;

/** Where a config leaves a server whose one NIC is {@code eth0}. */
public final class NetworkRules {
  private static final String NIC = "eth0";
  private static final Pattern LOOPBACK = Pattern.compile("127(\\.\\d{1,3}){3}");

  private NetworkRules() {}

  /**
   * Empty if the node is cut off. The rack's network is loopback, so any other address leads
   * nowhere.
   */
  public static Optional<String> address(ParsedConfig config, String leased) {
    Optional<JsonNode> old =
        config
            .at("/machine/network/interfaces")
            .valueStream()
            .filter(
                link -> link.path("interface").asText().equals(NIC) || link.has("deviceSelector"))
            .findFirst();
    JsonNode document = config.document("LinkConfig");
    // A link that is configured, and from Talos 1.12 any link document, ends the default DHCP.
    boolean dhcp =
        old.map(link -> link.path("dhcp").asBoolean()).orElse(document.isMissingNode())
            || config.document("DHCPv4Config").path("name").asText().equals(NIC);
    if (dhcp) {
      return Optional.of(leased);
    }
    return old
        .or(() -> Optional.of(document).filter(link -> link.path("name").asText().equals(NIC)))
        .stream()
        .flatMap(link -> link.path("addresses").valueStream())
        .map(entry -> (entry.isObject() ? entry.path("address") : entry).asText().split("/", -1)[0])
        .filter(LOOPBACK.asMatchPredicate())
        .findFirst();
  }
}
