package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.model.admission.Suggestions;
import dev.slipway.talos.config.ValueType.Plain;
import dev.slipway.talos.config.ValueType.Section;

/**
 * Reads a value as Talos would: an unknown key or a wrong type is a fault, and null is "left out".
 */
record ConfigDecoder(ConfigSchema schema) {
  JsonNode decode(JsonNode value, ValueType type, String path) {
    ValueType bare = type.bare();
    if (bare instanceof Section section) {
      return section(value, section, path);
    }
    if (bare instanceof ValueType.ListOf list) {
      expect(value.isArray(), "a list", path);
      ArrayNode items = JsonNodeFactory.instance.arrayNode();
      value.forEach(item -> items.add(decode(item, list.item(), path + "/" + items.size())));
      return items;
    }
    if (bare instanceof ValueType.MapOf map) {
      expect(value.isObject(), "a mapping", path);
      ObjectNode entries = JsonNodeFactory.instance.objectNode();
      value.forEachEntry(
          (key, entry) ->
              entries.set(
                  key,
                  entry.isNull() && (map.value() == Plain.TEXT || map.value() == Plain.ARG)
                      ? TextNode.valueOf("")
                      : decode(entry, map.value(), DocumentFault.below(path, key))));
      return entries;
    }
    if (bare == Plain.ARG && value.isArray()) {
      return decode(value, new ValueType.ListOf(Plain.TEXT), path);
    }
    return plain(value, (Plain) bare, path);
  }

  private JsonNode section(JsonNode value, Section section, String path) {
    expect(value.isObject(), "a mapping", path);
    ObjectNode given = JsonNodeFactory.instance.objectNode();
    value.forEachEntry(
        (name, entry) -> {
          ValueType.Key key = known(section, name, path);
          if (!entry.isNull()) {
            given.set(name, decode(entry, key.type(), path + "/" + name));
          }
        });
    return given;
  }

  ValueType.Key known(Section section, String name, String path) {
    ValueType.Key key = section.keys().get(name);
    if (key == null) {
      throw new DocumentFault(
          "has %s, which %s does not know; %s"
              .formatted(
                  DocumentFault.below(path, name),
                  schema.talos(),
                  Suggestions.nearest(name, section.keys().keySet())));
    }
    return key;
  }

  private static JsonNode plain(JsonNode value, Plain type, String path) {
    switch (type) {
      case TEXT, ARG -> {
        // A fraction has lost its spelling by now: 1.10 has become 1.1.
        expect(
            value.isTextual() || value.isBoolean() || value.isIntegralNumber(),
            "text, in quotes",
            path);
        return value.isTextual() ? value : TextNode.valueOf(value.asText());
      }
      case BOOL -> expect(value.isBoolean(), "true or false", path);
      case INT -> expect(value.isIntegralNumber(), "a whole number", path);
      case UINT ->
          expect(
              value.isIntegralNumber() && value.bigIntegerValue().signum() >= 0,
              "a whole number from 0 up",
              path);
      case SCALAR -> expect(value.isTextual() || value.isNumber(), "text or a number", path);
      case ANY -> {}
    }
    return value;
  }

  private static void expect(boolean fits, String wanted, String path) {
    if (!fits) {
      throw new DocumentFault("has a value at " + path + " that must be " + wanted);
    }
  }
}
