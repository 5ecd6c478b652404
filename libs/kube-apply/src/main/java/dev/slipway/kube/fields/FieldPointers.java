package dev.slipway.kube.fields;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds and sets the same field in a manifest and in its live object. */
public final class FieldPointers {
  private FieldPointers() {}

  /**
   * Where {@code other} has the field that a pointer names in {@code object}. Items of a list go by
   * name where they have one, since a webhook may have put a container before ours.
   */
  public static JsonPointer counterpart(JsonNode object, JsonPointer field, JsonNode other) {
    JsonPointer found = JsonPointer.empty();
    JsonNode here = object;
    for (JsonPointer rest = field; !rest.matches(); rest = rest.tail()) {
      if (here.isArray()) {
        here = here.path(rest.getMatchingIndex());
        found = found.appendIndex(indexOf(here, rest.getMatchingIndex(), other.at(found)));
      } else {
        here = here.path(rest.getMatchingProperty());
        found = found.appendProperty(rest.getMatchingProperty());
      }
    }
    return found;
  }

  /** Sets a field whose parent exists. A missing value takes it out. */
  public static void set(JsonNode object, JsonPointer field, JsonNode value) {
    JsonNode parent = object.at(field.head());
    JsonPointer last = field.last();
    if (parent instanceof ObjectNode map) {
      if (value.isMissingNode()) {
        map.remove(last.getMatchingProperty());
      } else {
        map.set(last.getMatchingProperty(), value.deepCopy());
      }
    } else if (parent instanceof ArrayNode list && list.has(last.getMatchingIndex())) {
      if (value.isMissingNode()) {
        list.remove(last.getMatchingIndex());
      } else {
        list.set(last.getMatchingIndex(), value.<JsonNode>deepCopy());
      }
    }
  }

  /** The fields that hold no others, and pass a test. */
  public static List<JsonPointer> leaves(JsonNode object, Predicate<JsonNode> test) {
    List<JsonPointer> found = new ArrayList<>();
    addLeaves(object, new ArrayList<>(), test, found);
    return found;
  }

  // A pointer is made only for what is found, since a CRD may have a hundred thousand fields.
  private static void addLeaves(
      JsonNode node, List<String> path, Predicate<JsonNode> test, List<JsonPointer> found) {
    if (node.isEmpty()) {
      if (test.test(node)) {
        JsonPointer pointer = JsonPointer.empty();
        for (String step : path) {
          pointer = pointer.appendProperty(step);
        }
        found.add(pointer);
      }
      return;
    }
    BiConsumer<String, JsonNode> descend =
        (name, child) -> {
          path.add(name);
          addLeaves(child, path, test, found);
          path.remove(path.size() - 1);
        };
    node.forEachEntry(descend);
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      descend.accept(String.valueOf(i), node.get(i));
    }
  }

  private static int indexOf(JsonNode item, int index, JsonNode list) {
    // Names may repeat, as those of volume mounts do.
    if (!item.has("name") || list.path(index).path("name").equals(item.get("name"))) {
      return index;
    }
    return IntStream.range(0, list.size())
        .filter(other -> list.path(other).path("name").equals(item.get("name")))
        .findFirst()
        .orElse(list.size());
  }
}
