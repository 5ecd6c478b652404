package dev.slipway.model.kinds.addon;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.model.Json;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One entry of a release's {@code set}, read as Helm reads {@code --set KEY=VALUE}. An entry is one
 * setting, so a comma outside a list is text.
 *
 * @param key as it was written
 */
public record AddonSetSetting(String key, List<Part> path, JsonNode value) {
  private static final Pattern PART =
      Pattern.compile(
          "((?:[^\\\\.\\[\\],=\\p{Cntrl}]|\\\\\\P{Cntrl})++)((?:\\[\\d{1,3}])*+)(\\.(?!$)|$)");
  private static final Pattern INDEX = Pattern.compile("\\d+");
  private static final Pattern INTEGER = Pattern.compile("0|[-+]\\d{1,19}|[1-9]\\d{0,18}");
  private static final int LONGEST_KEY = 1000;
  private static final int DEEPEST = 30;

  /** One step into the values. */
  public sealed interface Part {}

  /** A key of a mapping. */
  public record Name(String name) implements Part {}

  /** A place in a list. */
  public record Index(int index) implements Part {}

  public static AddonSetSetting of(String key, JsonNode given) {
    if (given.isContainerNode()) {
      throw new IllegalArgumentException(
          "must be text, a number or a boolean; mappings and lists go under values");
    }
    return new AddonSetSetting(key, path(key), given.isTextual() ? value(given.asText()) : given);
  }

  /** What these values hold at this setting's place. */
  public JsonNode in(JsonNode values) {
    JsonNode found = values;
    for (Part part : path) {
      found = child(found, part);
    }
    return found;
  }

  int sumOfIndexes() {
    return path.stream().mapToInt(part -> part instanceof Index place ? place.index() : 0).sum();
  }

  public void writeTo(ObjectNode values) {
    JsonNode parent = values;
    for (int i = 0; i < path.size() - 1; i++) {
      JsonNode container =
          path.get(i + 1) instanceof Index ? values.arrayNode() : values.objectNode();
      if (child(parent, path.get(i)).getNodeType() != container.getNodeType()) {
        put(parent, path.get(i), container);
      }
      parent = child(parent, path.get(i));
    }
    put(parent, path.get(path.size() - 1), value.deepCopy());
  }

  private static JsonNode child(JsonNode parent, Part part) {
    return part instanceof Index place
        ? parent.path(place.index())
        : parent.path(((Name) part).name());
  }

  private static void put(JsonNode parent, Part part, JsonNode child) {
    if (part instanceof Index place) {
      ArrayNode list = (ArrayNode) parent;
      while (list.size() <= place.index()) {
        list.addNull();
      }
      list.set(place.index(), child);
    } else {
      ((ObjectNode) parent).set(((Name) part).name(), child);
    }
  }

  private static List<Part> path(String key) {
    List<Part> path = new ArrayList<>();
    Matcher part = PART.matcher(key);
    int at = 0;
    do {
      if (key.length() > LONGEST_KEY || !part.region(at, key.length()).lookingAt()) {
        throw new IllegalArgumentException(
            "is not a path such as image.tag or hosts[0].name; write '\\' before a '.', ',', '=' or"
                + " bracket that is part of a name, and keep an index below 1000");
      }
      path.add(new Name(unescaped(part.group(1))));
      INDEX
          .matcher(part.group(2))
          .results()
          .forEach(index -> path.add(new Index(Integer.parseInt(index.group()))));
      at = part.end();
    } while (at < key.length());
    if (path.size() > DEEPEST) {
      throw new IllegalArgumentException("is nested deeper than the limit of " + DEEPEST);
    }
    return List.copyOf(path);
  }

  private static JsonNode value(String text) {
    if (!text.startsWith("{") || !text.endsWith("}")) {
      return typed(unescaped(text));
    }
    ArrayNode list = Json.mapper().createArrayNode();
    int start = 1;
    int end = text.length() - 1;
    for (int i = start; i < end; i += text.charAt(i) == '\\' ? 2 : 1) {
      if (text.charAt(i) == ',') {
        list.add(typed(unescaped(text.substring(start, i))));
        start = i + 1;
      }
    }
    return list.add(typed(unescaped(text.substring(start, end))));
  }

  private static JsonNode typed(String text) {
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return BooleanNode.valueOf(Boolean.parseBoolean(text));
    }
    if (text.equalsIgnoreCase("null")) {
      return NullNode.instance;
    }
    boolean whole = INTEGER.matcher(text).matches() && new BigInteger(text).bitLength() < Long.SIZE;
    return whole ? LongNode.valueOf(Long.parseLong(text)) : TextNode.valueOf(text);
  }

  private static String unescaped(String text) {
    return text.replaceAll("(?s)\\\\(.)", "$1");
  }
}
