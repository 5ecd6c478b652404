package dev.slipway.kube.fields;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.Map;
import java.util.stream.Stream;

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

  /** The fields of {@code part} that {@code whole} lacks, as dotted paths. */
  static Stream<String> missingFrom(JsonNode whole, JsonNode part, String path) {
    return part.propertyStream()
        .filter(field -> !field.getKey().equals("."))
        .flatMap(
            field -> {
              String name = field.getKey();
              String here =
                  name.startsWith("f:")
                      ? path + (path.isEmpty() ? "" : ".") + name.substring(2)
                      : path + "[" + name.substring(2) + "]";
              return whole.has(name)
                  ? missingFrom(whole.get(name), field.getValue(), here)
                  : Stream.of(here);
            });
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
