package dev.slipway.model.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the children of a mapping or a sequence, for either syntax. */
final class Branch {
  private final JsonNode value;
  private final int line;
  private final Map<String, Lines> children = new HashMap<>();
  private final Set<String> written = new HashSet<>();
  private long weight = 2;
  private int height = 1;

  private Branch(JsonNode value, int line) {
    this.value = value;
    this.line = line;
  }

  static Branch mapping(int line) {
    return new Branch(JsonNodeFactory.instance.objectNode(), line);
  }

  static Branch sequence(int line) {
    return new Branch(JsonNodeFactory.instance.arrayNode(), line);
  }

  static void checkDepth(int depth, Limits limits, int line) {
    if (depth > limits.depth()) {
      throw new UnreadableText(line, "nested deeper than the limit of " + limits.depth());
    }
  }

  void add(Parsed item) {
    children.put(Integer.toString(value.size()), item.lines());
    ((ArrayNode) value).add(item.value());
    count(item);
  }

  void allowAgain(String key) {
    written.remove(key);
  }

  void put(String key, int keyLine, Parsed item) {
    if (!written.add(key)) {
      throw new UnreadableText(keyLine, "the key \"" + key + "\" appears twice");
    }
    children.put(key, new Lines(keyLine, item.lines().children()));
    ((ObjectNode) value).set(key, item.value());
    weight += key.length();
    count(item);
  }

  /**
   * A {@code <<} key. As for kubectl, it overrides the keys written before it, and of several
   * merged mappings the first wins.
   */
  void merge(Parsed source, int keyLine) {
    List<JsonNode> mappings = new ArrayList<>();
    if (source.value().isArray()) {
      source.value().forEach(mapping -> mappings.add(0, mapping));
    } else {
      mappings.add(source.value());
    }
    for (JsonNode mapping : mappings) {
      if (!(mapping instanceof ObjectNode fields)) {
        throw new UnreadableText(keyLine, "<< needs a mapping, or a list of mappings");
      }
      ((ObjectNode) value).setAll(fields);
      fields.fieldNames().forEachRemaining(key -> children.put(key, new Lines(keyLine, Map.of())));
    }
    count(source);
  }

  Parsed done() {
    return new Parsed(value, new Lines(line, children), weight, height);
  }

  private void count(Parsed item) {
    weight += item.weight();
    height = Math.max(height, item.height() + 1);
  }
}
