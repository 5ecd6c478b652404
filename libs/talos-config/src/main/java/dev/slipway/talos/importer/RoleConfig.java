package dev.slipway.talos.importer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the nodes of one role have in common, and so what a new Machine of that role is to get. */
final class RoleConfig {
  /** Deeper settings make sense only whole. */
  private static final int DEEPEST_SPLIT = 2;

  /** These describe one server, even where every node has the same. */
  private static final Pattern OF_ONE_SERVER =
      Pattern.compile(
          "/machine/(network/(hostname|interfaces)|install/(disk|diskSelector|image)|disks)"
              + "|(Hostname|Link|LinkAlias|DummyLink|Bond|Bridge|VLAN|VRF|Wireguard|DHCPv[46]|\\w+VIP|Ethernet|UnattendedInstall)Config(\\[.*)?");

  private RoleConfig() {}

  /** Where the nodes differ, it has what {@code generated} has. All are documents by their name. */
  static Map<String, JsonNode> of(
      Map<String, JsonNode> generated, List<Map<String, JsonNode>> nodes) {
    Set<String> names = new LinkedHashSet<>(generated.keySet());
    names.addAll(nodes.get(0).keySet());
    Map<String, JsonNode> common = new LinkedHashMap<>();
    for (String name : names) {
      List<JsonNode> values =
          nodes.stream().map(node -> node.getOrDefault(name, MissingNode.getInstance())).toList();
      // An older config lacks the document because it has the setting elsewhere, and Talos refuses
      // both.
      if (values.stream().noneMatch(JsonNode::isMissingNode)) {
        JsonNode value =
            common(
                name,
                generated.getOrDefault(name, MissingNode.getInstance()),
                values,
                name.isEmpty() ? 0 : DEEPEST_SPLIT + 1);
        if (!value.isMissingNode()) {
          common.put(name, value);
        }
      }
    }
    return common;
  }

  private static JsonNode common(
      String path, JsonNode generated, List<JsonNode> values, int depth) {
    if (OF_ONE_SERVER.matcher(path).matches()) {
      return generated;
    }
    if (depth > DEEPEST_SPLIT || !values.stream().allMatch(JsonNode::isObject)) {
      return values.stream().allMatch(values.get(0)::equals) ? values.get(0) : generated;
    }
    Set<String> keys = new LinkedHashSet<>();
    Stream.of(generated, values.get(0))
        .forEach(value -> value.fieldNames().forEachRemaining(keys::add));
    ObjectNode common = Json.object();
    for (String key : keys) {
      JsonNode value =
          common(
              path + "/" + key,
              generated.path(key),
              values.stream().map(each -> each.path(key)).toList(),
              depth + 1);
      if (!value.isMissingNode()) {
        common.set(key, value);
      }
    }
    return common;
  }
}
