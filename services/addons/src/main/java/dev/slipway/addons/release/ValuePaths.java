package dev.slipway.addons.release;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Compares Helm values, and returns only their paths, since the values may be secret. */
final class ValuePaths {
  private ValuePaths() {}

  static Set<String> changed(JsonNode before, JsonNode after) {
    Set<String> found = new TreeSet<>();
    compare("", before, after, found);
    return found;
  }

  /** The values that a release was given, and that would fall back to a different default. */
  static Set<String> lost(JsonNode given, JsonNode defaults, JsonNode next) {
    Set<String> lost = new TreeSet<>();
    addLost("", given, defaults, next, lost);
    return lost;
  }

  private static void compare(String path, JsonNode before, JsonNode after, Set<String> found) {
    if (before.isObject() || after.isObject()) {
      Stream.concat(before.propertyStream(), after.propertyStream())
          .map(Map.Entry::getKey)
          .distinct()
          .forEach(key -> compare(below(path, key), before.path(key), after.path(key), found));
    } else if (!before.equals(ReleaseInputs::compareAsHelmStores, after)) {
      found.add(path);
    }
  }

  private static void addLost(
      String path, JsonNode given, JsonNode defaults, JsonNode next, Set<String> lost) {
    if (given.isObject() && (next.isObject() || next.isMissingNode())) {
      given.forEachEntry(
          (key, value) ->
              addLost(below(path, key), value, defaults.path(key), next.path(key), lost));
    } else if (next.isMissingNode()
        && !given.equals(ReleaseInputs::compareAsHelmStores, defaults)) {
      lost.add(path);
    }
  }

  private static String below(String path, String key) {
    return path.isEmpty() ? key : path + "." + key;
  }
}
