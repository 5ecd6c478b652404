package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.talos.config.ValueType.Plain;
import dev.slipway.talos.config.ValueType.Section;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Merges a patch into a value by Talos' rules. Neither of the two is changed. */
final class StrategicMerge {
  private static final String IMAGE_RULE = "security.ImageVerificationRuleV1Alpha1";

  /** The list items that merge where the first of these keys that the patch has is equal. */
  private static final Map<String, List<String>> MATCHED_BY =
      Map.of(
          "Device",
          List.of("interface", "deviceSelector"),
          "Vlan",
          List.of("vlanId"),
          "AdmissionPluginConfig",
          List.of("name"),
          "extensions.ConfigFile",
          List.of("mountPath"),
          IMAGE_RULE,
          List.of("image"));

  /** The sections that a patch replaces whole, such as a certificate with its key. */
  private static final Set<String> ATOMIC = Set.of("Authority", "Key", IMAGE_RULE);

  private StrategicMerge() {}

  static JsonNode of(JsonNode old, JsonNode patch, ValueType type, String path) {
    ValueType bare = type.bare();
    if (bare instanceof Section section) {
      return ATOMIC.contains(section.name()) ? patch : section(old, patch, section, path);
    }
    if (bare instanceof ValueType.ListOf list) {
      return list(old, patch, list.item(), path);
    }
    if (bare instanceof ValueType.MapOf map) {
      return map(old, patch, map.value(), path);
    }
    if (bare == Plain.ANY) {
      return unstructured(old, patch, path);
    }
    boolean overwrites =
        type instanceof ValueType.Settable || bare == Plain.ARG || patch.isBoolean();
    return overwrites || !ConfigEncoder.isZero(patch) ? patch : old;
  }

  private static JsonNode section(JsonNode old, JsonNode patch, Section section, String path) {
    ObjectNode merged = copy(old);
    for (var key : section.keys().entrySet()) {
      String name = key.getKey();
      ValueType type = key.getValue().type();
      JsonNode change = patch.get(name);
      if (change == null) {
        continue;
      }
      if (key.getValue().replaced()) {
        if (change.isArray() || !change.isEmpty()) {
          merged.set(name, change);
        }
      } else if (type instanceof ValueType.ListOf list) {
        merged.set(name, list(old.path(name), change, list.item(), path + "/" + name));
      } else {
        merged.set(
            name, old.has(name) ? of(old.path(name), change, type, path + "/" + name) : change);
      }
    }
    return merged;
  }

  private static JsonNode list(JsonNode old, JsonNode patch, ValueType item, String path) {
    ArrayNode merged = JsonNodeFactory.instance.arrayNode();
    old.forEach(merged::add);
    for (JsonNode added : patch) {
      int match = item instanceof Section section ? indexOfMatch(merged, added, section) : -1;
      if (match < 0) {
        merged.add(added);
      } else {
        merged.set(match, of(merged.path(match), added, item, path + "/" + match));
      }
    }
    return merged;
  }

  private static int indexOfMatch(ArrayNode items, JsonNode added, Section section) {
    JsonNode wanted = ConfigEncoder.encode(added, section);
    return MATCHED_BY.getOrDefault(section.name(), List.of()).stream()
        .filter(wanted::has)
        .limit(1)
        // Talos takes no two selectors with this key for equal.
        .filter(key -> !wanted.path(key).has("physical"))
        .flatMapToInt(
            key ->
                IntStream.range(0, items.size())
                    .filter(
                        index ->
                            ConfigEncoder.encode(items.path(index), section)
                                .path(key)
                                .equals(wanted.path(key))))
        .findFirst()
        .orElse(-1);
  }

  private static JsonNode map(JsonNode old, JsonNode patch, ValueType value, String path) {
    ObjectNode merged = copy(old);
    patch.forEachEntry(
        (key, change) ->
            merged.set(
                key,
                old.hasNonNull(key)
                    ? of(old.path(key), change, value, DocumentFault.below(path, key))
                    : change));
    return merged;
  }

  private static JsonNode unstructured(JsonNode old, JsonNode patch, String path) {
    if (old.getNodeType() != patch.getNodeType()
        || old.isIntegralNumber() != patch.isIntegralNumber()) {
      throw new DocumentFault(
          "has a value at " + path + " of another type than the config's; delete that first");
    }
    if (old.isContainerNode()) {
      return old.isArray() ? list(old, patch, Plain.ANY, path) : map(old, patch, Plain.ANY, path);
    }
    return of(old, patch, Plain.SCALAR, path);
  }

  static ObjectNode copy(JsonNode mapping) {
    ObjectNode copy = JsonNodeFactory.instance.objectNode();
    mapping.forEachEntry(copy::set);
    return copy;
  }
}
