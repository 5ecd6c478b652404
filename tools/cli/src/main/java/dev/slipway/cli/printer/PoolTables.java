package dev.slipway.cli.printer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.kinds.CommandHints;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The lists in a MachinePool's status, which read better as tables than as YAML. */
final class PoolTables {
  private PoolTables() {}

  /** Takes them out of the status, and returns each one's lines under its title. */
  static Map<String, List<String>> takeFrom(ObjectNode status, String namespace) {
    Map<String, List<String>> tables = new LinkedHashMap<>();
    tables.put(
        "Versions", take(status, "versions", "name", "instanceTemplate", "targetSize", "updated"));
    if (status.get("autoscaler") instanceof ObjectNode autoscaler) {
      tables.put(
          "Signals",
          take(autoscaler, "signals", "name", "recommendedSize", "value", "missing", "note"));
    }
    int unlisted = status.path("size").asInt() - status.path("members").size();
    List<String> members =
        new ArrayList<>(
            take(
                status,
                "members",
                "name",
                "zone",
                "host",
                "version",
                "instanceTemplate",
                "state",
                "message"));
    if (unlisted > 0) {
      members.add(
          CommandHints.inNamespace(
              namespace, "and " + unlisted + " more; see `slipway get machines`"));
    }
    tables.put("Members", members);
    return tables;
  }

  private static List<String> take(ObjectNode parent, String list, String... fields) {
    JsonNode items = parent.path(list);
    parent.remove(list);
    if (items.isEmpty()) {
      return List.of();
    }
    List<String> filled =
        List.of(fields).stream()
            .filter(
                field ->
                    items.valueStream().anyMatch(item -> !item.path(field).asText("").isEmpty()))
            .toList();
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        filled.stream()
            .map(field -> field.replaceAll("(\\p{Upper})", "-$1").toUpperCase(Locale.ROOT))
            .toList());
    items.forEach(
        item -> rows.add(filled.stream().map(field -> item.path(field).asText("")).toList()));
    return TextTable.of(rows);
  }
}
