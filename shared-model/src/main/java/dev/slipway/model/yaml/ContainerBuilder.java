package dev.slipway.model.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the children of a mapping or a sequence, for either syntax. */
final class ContainerBuilder {
  /** Jackson, which reads what is stored, takes no name of more than 50,000 bytes. */
  private static final int LONGEST_KEY = 10_000;

  private static final int FEW_KEYS = 32;

  private final JsonNode value;
  private final int line;
  private final Map<String, Integer> keys = new HashMap<>();
  private final List<LineNumbers> children = new ArrayList<>();
  private final Set<String> written = new HashSet<>();
  private long weight = 2;
  private long values = 1;
  private int height = 1;

  private ContainerBuilder(JsonNode value, int line) {
    this.value = value;
    this.line = line;
  }

  static ContainerBuilder mapping(int line) {
    return new ContainerBuilder(
        new ObjectNode(JsonNodeFactory.instance, new LinkedHashMap<>(2)), line);
  }

  static ContainerBuilder sequence(int line) {
    return new ContainerBuilder(JsonNodeFactory.instance.arrayNode(0), line);
  }

  void add(ParsedNode item) {
    children.add(item.lines());
    ((ArrayNode) value).add(item.value());
    count(item);
  }

  void allowAgain(String key) {
    written.remove(key);
  }

  void put(String key, int keyLine, ParsedNode item) {
    if (key.length() > LONGEST_KEY) {
      throw UnreadableText.pastLimit(
          keyLine, "a key is longer than the limit of " + LONGEST_KEY + " characters");
    }
    if (!written.add(key)) {
      throw new UnreadableText(keyLine, "the key \"" + key + "\" appears twice");
    }
    keys.put(key, children.size());
    children.add(new LineNumbers(keyLine, item.lines().keys(), item.lines().children()));
    ((ObjectNode) value).set(key, item.value());
    weight += key.length();
    values++;
    count(item);
  }

  /**
   * A {@code <<} key. As for kubectl, it overrides the keys written before it, and of several
   * merged mappings the first wins.
   */
  void merge(ParsedNode source, int keyLine) {
    List<JsonNode> mappings = new ArrayList<>();
    if (source.value().isArray()) {
      source.value().forEach(mappings::add);
      Collections.reverse(mappings);
    } else {
      mappings.add(source.value());
    }
    for (JsonNode mapping : mappings) {
      if (!(mapping instanceof ObjectNode fields)) {
        throw new UnreadableText(keyLine, "<< needs a mapping, or a list of mappings");
      }
      ((ObjectNode) value).setAll(fields);
      fields.fieldNames().forEachRemaining(key -> keys.put(key, children.size()));
      children.add(LineNumbers.at(keyLine));
    }
    count(source);
  }

  ParsedNode done() {
    // The copy is smaller, but slow for many keys with one hash.
    Map<String, Integer> kept = keys.size() <= FEW_KEYS ? Map.copyOf(keys) : keys;
    return new ParsedNode(
        value, new LineNumbers(line, kept, List.copyOf(children)), weight, values, height);
  }

  private void count(ParsedNode item) {
    weight += item.weight();
    values += item.values();
    height = Math.max(height, item.height() + 1);
  }
}
