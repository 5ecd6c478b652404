package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.talos.config.ValueType.Plain;
import dev.slipway.talos.config.ValueType.Section;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Writes a value as Talos would: in its order of keys, without what is empty, with what it always
 * writes.
 */
final class ConfigEncoder {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private ConfigEncoder() {}

  static JsonNode encode(JsonNode value, ValueType type) {
    ValueType bare = type.bare();
    if (bare instanceof Section section) {
      return section(value, section);
    }
    if (bare instanceof ValueType.ListOf list) {
      ArrayNode items = NODES.arrayNode();
      value.forEach(item -> items.add(encode(item, list.item())));
      return items;
    }
    if (bare instanceof ValueType.MapOf map) {
      Map<String, JsonNode> sorted = new TreeMap<>();
      value.forEachEntry((key, entry) -> sorted.put(key, encode(entry, map.value())));
      return NODES.objectNode().setAll(sorted);
    }
    return bare == Plain.ARG && isZero(value) ? NullNode.instance : value;
  }

  /** Whether it is "", 0, false or left out. */
  static boolean isZero(JsonNode value) {
    return value.isMissingNode()
        || (value.isTextual()
            ? value.asText().isEmpty()
            : value.isValueNode() && value.asDouble() == 0);
  }

  private static JsonNode section(JsonNode value, Section section) {
    ObjectNode written = NODES.objectNode();
    section
        .keys()
        .forEach(
            (name, key) -> {
              JsonNode entry = value.get(name);
              if (entry == null) {
                if (key.always()) {
                  zero(key.type()).ifPresent(zero -> written.set(name, zero));
                }
              } else if (key.always() || !isEmpty(entry, key.type())) {
                written.set(name, encode(entry, key.type()));
              }
            });
    return written;
  }

  private static boolean isEmpty(JsonNode value, ValueType type) {
    if (type instanceof ValueType.Settable) {
      return false;
    }
    if (type instanceof Section section) {
      return section.keys().entrySet().stream()
          .allMatch(
              key ->
                  !value.has(key.getKey())
                      || isEmpty(value.path(key.getKey()), key.getValue().type()));
    }
    return value.isContainerNode() ? value.isEmpty() : isZero(value);
  }

  private static Optional<JsonNode> zero(ValueType type) {
    if (type instanceof ValueType.Settable) {
      return Optional.of(NullNode.instance);
    }
    if (!(type instanceof Plain plain)) {
      return Optional.of(encode(NODES.missingNode(), type));
    }
    return switch (plain) {
      case TEXT -> Optional.of(NODES.textNode(""));
      case BOOL -> Optional.of(BooleanNode.FALSE);
      case INT, UINT -> Optional.of(NODES.numberNode(0));
      case SCALAR, ARG, ANY -> Optional.empty();
    };
  }
}
