package dev.slipway.kube.fields;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import java.util.Base64;
import java.util.List;

/** The values of a Secret. */
public final class SecretValues {
  private SecretValues() {}

  /**
   * Moves {@code stringData} into {@code data}. The API server tracks who owns a field only under
   * the name that was sent, so a change to a value sent as {@code stringData} would go unnoticed.
   */
  public static void normalise(ObjectNode object) {
    if (ObjectId.of(object).isSecret() && object.remove("stringData") instanceof ObjectNode plain) {
      ObjectNode data =
          object.get("data") instanceof ObjectNode given ? given : object.putObject("data");
      plain.forEachEntry(
          (key, value) ->
              data.put(key, Base64.getEncoder().encodeToString(value.asText("").getBytes(UTF_8))));
    }
  }

  /** Those of a live Secret, as text. */
  public static List<String> of(JsonNode secret) {
    return secret
        .path("data")
        .valueStream()
        .map(value -> new String(Base64.getMimeDecoder().decode(value.asText("")), UTF_8))
        .toList();
  }
}
