package dev.slipway.model.preview;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Spec;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A field that would be added, removed or given another value. */
public record FieldChange(String field, @Nullable JsonNode before, @Nullable JsonNode after) {

  /** The deepest fields of labels, annotations and spec that differ. */
  public static List<FieldChange> between(Desired before, Desired after) {
    List<FieldChange> changes = new ArrayList<>();
    compare(
        "metadata.labels",
        Json.tree(before.metadata().labels()),
        Json.tree(after.metadata().labels()),
        changes);
    compare(
        "metadata.annotations",
        Json.tree(before.metadata().annotations()),
        Json.tree(after.metadata().annotations()),
        changes);
    compare("spec", before.spec(), after.spec(), changes);
    return changes;
  }

  /** The same for two specs. */
  public static List<FieldChange> between(Spec before, Spec after) {
    List<FieldChange> changes = new ArrayList<>();
    compare("spec", Json.tree(before), Json.tree(after), changes);
    return changes;
  }

  private static void compare(
      String path, @Nullable JsonNode before, @Nullable JsonNode after, List<FieldChange> changes) {
    if (before instanceof ObjectNode left && after instanceof ObjectNode right) {
      Set<String> names = new LinkedHashSet<>();
      left.fieldNames().forEachRemaining(names::add);
      right.fieldNames().forEachRemaining(names::add);
      names.forEach(name -> compare(path + "." + name, left.get(name), right.get(name), changes));
    } else if (before instanceof ArrayNode left && after instanceof ArrayNode right) {
      for (int i = 0; i < Math.max(left.size(), right.size()); i++) {
        compare(path + "[" + i + "]", left.get(i), right.get(i), changes);
      }
    } else if (before == null || after == null || !Json.same(before, after)) {
      changes.add(new FieldChange(path, before, after));
    }
  }
}
