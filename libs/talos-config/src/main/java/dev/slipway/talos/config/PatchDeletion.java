package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.talos.config.ValueType.Plain;
import dev.slipway.talos.config.ValueType.Section;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One {@code $patch: delete} inside a document.
 *
 * @param keys lead to what goes, or to the list that it is in
 * @param item for a list, the key and value that tell which item
 */
record PatchDeletion(List<String> keys, Optional<Map.Entry<String, JsonNode>> item) {
  static final String MARK = "$patch";

  static boolean isMarked(JsonNode value) {
    return value.path(MARK).asText().equals("delete");
  }

  /**
   * Takes the deletions out of a patch, along with the mappings and lists that held nothing else.
   */
  static List<PatchDeletion> extract(ObjectNode patch) {
    List<PatchDeletion> found = new ArrayList<>();
    extract(patch, List.of(), found);
    return found;
  }

  private static void extract(ObjectNode mapping, List<String> path, List<PatchDeletion> found) {
    for (String name : mapping.propertyStream().map(Map.Entry::getKey).toList()) {
      JsonNode value = mapping.path(name);
      List<String> keys = Stream.concat(path.stream(), Stream.of(name)).toList();
      int before = found.size();
      if (isMarked(value)) {
        found.add(new PatchDeletion(keys, Optional.empty()));
        mapping.remove(name);
      } else if (value instanceof ObjectNode inner) {
        extract(inner, keys, found);
      } else if (value instanceof ArrayNode list) {
        extract(list, keys, found);
      }
      if (found.size() > before && value.isEmpty()) {
        mapping.remove(name);
      }
    }
  }

  private static void extract(ArrayNode list, List<String> keys, List<PatchDeletion> found) {
    for (Iterator<JsonNode> items = list.iterator(); items.hasNext(); ) {
      JsonNode item = items.next();
      if (isMarked(item)) {
        found.add(new PatchDeletion(keys, Optional.of(selector(item, keys))));
        items.remove();
      } else if (item.findValuesAsText(MARK).contains("delete")) {
        throw new DocumentFault(
            "deletes inside an item of "
                + pointer(keys)
                + ", which Talos cannot; delete the item and add it again");
      }
    }
  }

  /** Talos goes by the first key, but the order of keys does not survive being stored. */
  private static Map.Entry<String, JsonNode> selector(JsonNode item, List<String> keys) {
    List<Map.Entry<String, JsonNode>> others =
        item.propertyStream().filter(entry -> !entry.getKey().equals(MARK)).toList();
    if (others.size() != 1) {
      throw new DocumentFault(
          "must name the item to delete from " + pointer(keys) + " by exactly one key");
    }
    return others.get(0);
  }

  JsonNode applyTo(ConfigDocument document, ConfigDecoder decoder) {
    return below(document.content(), document.type(), 0, decoder);
  }

  private JsonNode below(JsonNode value, ValueType type, int depth, ConfigDecoder decoder) {
    if (depth == keys.size()) {
      return withoutItem(value, type);
    }
    String name = keys.get(depth);
    ValueType inner;
    if (type.bare() instanceof Section section) {
      inner = decoder.known(section, name, pointer(keys.subList(0, depth))).type();
    } else if (value.has(name)) {
      inner = type instanceof ValueType.MapOf map ? map.value() : Plain.ANY;
    } else {
      throw missing();
    }
    ObjectNode changed = StrategicMerge.copy(value);
    if (depth == keys.size() - 1 && item.isEmpty()) {
      changed.remove(name);
    } else if (value.has(name) || inner instanceof Section) {
      changed.set(name, below(value.path(name), inner, depth + 1, decoder));
    } else {
      throw missing();
    }
    return changed;
  }

  private JsonNode withoutItem(JsonNode items, ValueType type) {
    Map.Entry<String, JsonNode> wanted = item.orElseThrow();
    if (type instanceof ValueType.ListOf list && list.item() instanceof Section) {
      for (int index = 0; index < items.size(); index++) {
        if (items
            .path(index)
            .path(wanted.getKey())
            .equals(TextNode.valueOf(wanted.getValue().asText()))) {
          ArrayNode rest = items.deepCopy();
          rest.remove(index);
          return rest;
        }
      }
    }
    throw missing();
  }

  private DocumentFault missing() {
    return new DocumentFault(
        "deletes "
            + item.map(entry -> "an item by its " + entry.getKey() + " from ").orElse("")
            + pointer(keys)
            + ", but the config has no such thing");
  }

  private static String pointer(List<String> keys) {
    return keys.stream().reduce("", DocumentFault::below);
  }
}
