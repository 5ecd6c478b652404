package dev.slipway.addons.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Compares a live object with its manifest. What the server or a controller has added is no
 * difference.
 */
public final class Differences {
  private Differences() {}

  /**
   * For each field of the manifest that the object does not have so: its JSON pointer, and the live
   * value.
   */
  public static Map<String, JsonNode> between(JsonNode manifest, JsonNode live) {
    Map<String, JsonNode> found = new TreeMap<>();
    compare("", content(manifest), live, found);
    return found;
  }

  /** An object without what changes by itself. */
  public static ObjectNode content(JsonNode object) {
    ObjectNode content = Json.object().setAll((ObjectNode) object);
    content.remove(List.of("apiVersion", "kind", "status"));
    ObjectNode metadata = content.putObject("metadata");
    for (String field : List.of("labels", "annotations")) {
      if (object.path("metadata").hasNonNull(field)) {
        metadata.set(field, object.path("metadata").get(field));
      }
    }
    return content;
  }

  private static void compare(
      String path, JsonNode wanted, JsonNode live, Map<String, JsonNode> found) {
    // Charts leave a field empty for a controller to fill, as with caBundle and aggregated rules.
    if (wanted.isNull()
        || (wanted.isContainerNode() && wanted.isEmpty())
        || "".equals(wanted.textValue())) {
      return;
    }
    if (wanted.isObject()) {
      wanted
          .properties()
          .forEach(
              field ->
                  compare(
                      path + "/" + field.getKey(),
                      field.getValue(),
                      live.path(field.getKey()),
                      found));
    } else if (wanted.isArray() && live.isArray() && wanted.size() == live.size()) {
      for (int i = 0; i < wanted.size(); i++) {
        compare(path + "/" + i, wanted.get(i), live.get(i), found);
      }
    } else if (wanted.isArray() || !same(wanted, live)) {
      found.put(path, live);
    }
  }

  // The server leaves out a false and a zero.
  private static boolean same(JsonNode wanted, JsonNode live) {
    if (live.isMissingNode()) {
      return wanted.equals(BooleanNode.FALSE) || (wanted.isNumber() && wanted.asDouble() == 0);
    }
    return (wanted.isNumber() && live.isNumber())
        ? wanted.asDouble() == live.asDouble()
        : wanted.asText().equals(live.asText());
  }
}
