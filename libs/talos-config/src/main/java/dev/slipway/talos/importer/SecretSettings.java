package dev.slipway.talos.importer;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Pattern;

/**
 * Tells the settings that may hold a secret, and so must not stand in a spec. In doubt, they do.
 */
final class SecretSettings {
  private static final Pattern KINDS =
      Pattern.compile("ExtensionService|Environment|Auth|SideroLink");
  private static final Pattern KEYS =
      Pattern.compile(
          "(?i)secret|token|passw|passphrase|credential|identity|headers|(key|auth)$|^(env|files|pods|inlineManifests|contents?|extraConfig|baseRuntimeSpecOverrides)$");
  private static final Pattern TEXTS =
      Pattern.compile("(?i)://[^/]*@|://[^?]*\\?|(secret|token|passw\\w*|key|auth)=|PRIVATE KEY");

  private SecretSettings() {}

  static boolean mayBeIn(String key, JsonNode value) {
    if (KEYS.matcher(key).find() || (key.equals("kind") && KINDS.matcher(value.asText()).find())) {
      return true;
    }
    if (value.isObject()) {
      return value.propertyStream().anyMatch(entry -> mayBeIn(entry.getKey(), entry.getValue()));
    }
    return value.isArray()
        ? value.valueStream().anyMatch(item -> mayBeIn("", item))
        : TEXTS.matcher(value.asText()).find();
  }
}
