package dev.slipway.simulator.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.Set;

/** The values that pass Talos' validation and then stop its boot. */
public final class BootRules {
  private static final Set<String> OPERATIONS = Set.of("create", "overwrite", "append");
  private static final String CREATABLE =
      "/*var/.*|/etc/kubernetes/manifests/[^/]+|/etc/cri/conf\\.d/20-customization\\.part";

  private BootRules() {}

  public static Optional<String> objection(ParsedConfig config) {
    for (JsonNode file : config.at("/machine/files")) {
      String operation = file.path("op").asText();
      String path = file.path("path").asText();
      if (!OPERATIONS.contains(operation)) {
        return Optional.of("machine.files has no known op for " + path);
      }
      if (operation.equals("create") && !path.matches(CREATABLE)) {
        return Optional.of("machine.files creates " + path + ", which is outside /var");
      }
    }
    return Optional.empty();
  }
}
