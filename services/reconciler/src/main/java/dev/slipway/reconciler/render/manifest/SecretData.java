package dev.slipway.reconciler.render.manifest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.fields.SecretValues;
import dev.slipway.model.Json;
import java.util.Base64;

/** The values of a declared Secret. */
final class SecretData {
  private SecretData() {}

  /** Checks the values, and moves them all under {@code data} in canonical base64. */
  static void normalise(ObjectNode secret, LocatedDocument located) {
    located.requireTextMap("data");
    located.requireTextMap("stringData");
    refuseCiphertext(secret, "data", located);
    refuseCiphertext(secret, "stringData", located);
    ObjectNode data = Json.object();
    secret
        .path("data")
        .forEachEntry(
            (key, value) -> data.put(key, encode(decode(value.asText(""), key, located))));
    secret.set("data", data);
    SecretValues.normalise(secret);
  }

  static ObjectNode withoutValues(ObjectNode secret) {
    ObjectNode copy = secret.deepCopy();
    ObjectNode keys = copy.putObject("data");
    secret.path("data").fieldNames().forEachRemaining(key -> keys.put(key, ""));
    return copy;
  }

  private static void refuseCiphertext(ObjectNode secret, String field, LocatedDocument located) {
    secret
        .path(field)
        .forEachEntry(
            (key, value) -> {
              if (value.asText().startsWith("ENC[AES256_GCM,")) {
                throw located.fault(
                    "is encrypted, but the file has lost its sops section", field, key);
              }
            });
  }

  private static byte[] decode(String encoded, String key, LocatedDocument located) {
    try {
      return Base64.getDecoder().decode(encoded.replaceAll("[\r\n]", ""));
    } catch (IllegalArgumentException e) {
      throw located.fault("is not base64; plain text belongs in stringData", "data", key);
    }
  }

  private static String encode(byte[] value) {
    return Base64.getEncoder().encodeToString(value);
  }
}
