package dev.slipway.simulator.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/** How a node comes by its name. */
public final class HostnameRules {
  private HostnameRules() {}

  /**
   * Returns the name with its domain, if it has one. The config beats the platform, which beats a
   * generated name.
   *
   * @param fromPlatform the name from DHCP, else the {@code hostname} of the config drive's
   *     metadata, or empty
   * @param identity random, and kept until the STATE partition is wiped
   * @return empty if generated names are off and nothing gives one; such a node never gets far
   */
  public static Optional<String> of(
      ParsedConfig config, String fromPlatform, UUID identity, String address) {
    JsonNode document = config.document("HostnameConfig");
    String configured =
        config.string("/machine/network/hostname", document.path("hostname").asText(""));
    if (!configured.isEmpty()) {
      return Optional.of(configured);
    }
    if (!fromPlatform.isEmpty()) {
      return Optional.of(fromPlatform);
    }
    boolean stable =
        document.path("auto").asText().equals("stable")
            || config.at("/machine/features/stableHostname").asBoolean();
    if (stable) {
      String letters = Long.toString(identity.getMostSignificantBits() >>> 1 | 1L << 62, 36);
      return Optional.of("talos-" + letters.substring(1, 4) + "-" + letters.substring(4, 7));
    }
    return document.isMissingNode()
        ? Optional.of("talos-" + address.replace('.', '-'))
        : Optional.empty();
  }

  public static String withoutDomain(String name) {
    return name.split("\\.", -1)[0];
  }

  /** Returns the name under which the kubelet registers. */
  public static String nodeName(ParsedConfig config, String name) {
    String chosen =
        config.at("/machine/kubelet/registerWithFQDN").asBoolean() ? name : withoutDomain(name);
    return chosen.toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
