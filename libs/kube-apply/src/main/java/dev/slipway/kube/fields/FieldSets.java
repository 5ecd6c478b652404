package dev.slipway.kube.fields;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.Map;

/** Works on the trees of field names in {@code managedFields}. */
final class FieldSets {
  private FieldSets() {}

  static void merge(ObjectNode into, JsonNode from) {
    from.forEachEntry((name, children) -> merge(into.withObjectProperty(name), children));
  }

  static boolean covers(JsonNode whole, JsonNode part) {
    return part.propertyStream()
        .allMatch(
            field ->
                whole.has(field.getKey()) && covers(whole.get(field.getKey()), field.getValue()));
  }

  /** Removes from a value the fields that are {@code leaving} and not {@code staying}. */
  static void prune(JsonNode value, JsonNode leaving, JsonNode staying) {
    for (int i = value.size() - 1; i >= 0 && value instanceof ArrayNode list; i--) {
      String name = nameOfItem(leaving, list.get(i));
      if (staying.has(name)) {
        prune(list.get(i), leaving.path(name), staying.get(name));
      } else if (!name.isEmpty()) {
        list.remove(i);
      }
    }
    for (Map.Entry<String, JsonNode> field : leaving.properties()) {
      if (value instanceof ObjectNode object && field.getKey().startsWith("f:")) {
        String key = field.getKey().substring(2);
        if (staying.has(field.getKey())) {
          prune(object.path(key), field.getValue(), staying.get(field.getKey()));
        } else {
          object.remove(key);
        }
      }
    }
  }

  /**
   * Takes out the field that a pointer names in {@code value}, and the parents that this leaves
   * empty. Returns whether it was there; a part of a list that is owned as a whole is not.
   */
  static boolean remove(JsonNode fields, JsonNode value, JsonPointer pointer) {
    JsonNode child = child(value, pointer);
    String name = nameOf(fields, value, pointer);
    if (!(fields instanceof ObjectNode parent) || !parent.has(name)) {
      return false;
    }
    boolean last = pointer.tail().matches();
    boolean removed = last || remove(parent.get(name), child, pointer.tail());
    if (removed && (last || parent.get(name).isEmpty())) {
      parent.remove(name);
    }
    return removed;
  }

  /**
   * Whether the set has the field that a pointer names in {@code value}, or a part of it.
   *
   * @param orItsList whether it counts if the set has a list around it, which is owned as a whole
   */
  static boolean contains(JsonNode fields, JsonNode value, JsonPointer pointer, boolean orItsList) {
    if (pointer.matches()) {
      return true;
    }
    JsonNode child = child(value, pointer);
    JsonNode below = fields.get(nameOf(fields, value, pointer));

    return below != null
        && ((orItsList && below.isEmpty() && child.isArray())
            || contains(below, child, pointer.tail(), orItsList));
  }

  private static JsonNode child(JsonNode value, JsonPointer pointer) {
    return value.isArray()
        ? value.path(pointer.getMatchingIndex())
        : value.path(pointer.getMatchingProperty());
  }

  private static String nameOf(JsonNode fields, JsonNode value, JsonPointer pointer) {
    return value.isArray()
        ? nameOfItem(fields, child(value, pointer))
        : "f:" + pointer.getMatchingProperty();
  }

  private static String nameOfItem(JsonNode fields, JsonNode item) {
    return fields
        .propertyStream()
        .map(Map.Entry::getKey)
        .filter(name -> names(name, item))
        .findFirst()
        .orElse("");
  }

  private static boolean names(String name, JsonNode item) {
    if (name.startsWith("k:")) {
      return Json.read(name.substring(2), JsonNode.class)
          .propertyStream()
          .allMatch(key -> key.getValue().equals(item.path(key.getKey())));
    }
    return name.startsWith("v:") && Json.read(name.substring(2), JsonNode.class).equals(item);
  }
}
