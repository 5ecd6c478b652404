package dev.slipway.reconciler.preview;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.reconciler.cluster.Owner;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The difference between two states of an object, as people read it. It shows no value of a Secret.
 */
public final class ObjectDiff {
  private static final int CONTEXT_LINES = 3;
  private static final String MASK = "***";
  private static final List<String> BOOKKEEPING =
      List.of("managedFields", "resourceVersion", "generation", "uid", "creationTimestamp");

  /** It repeats the whole object, with a Secret's values. */
  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

  private ObjectDiff() {}

  /** A unified diff; empty if they are alike. Null stands for no object. */
  public static String between(@Nullable ObjectNode live, @Nullable ObjectNode wanted) {
    ObjectNode before = shown(live);
    ObjectNode after = shown(wanted);
    if (isSecret(before) || isSecret(after)) {
      mask(before, after);
    }
    List<String> old = lines(before);
    return String.join(
        "\n",
        UnifiedDiffUtils.generateUnifiedDiff(
            "live", "wanted", old, DiffUtils.diff(old, lines(after)), CONTEXT_LINES));
  }

  private static ObjectNode shown(@Nullable ObjectNode object) {
    if (object == null) {
      return Json.object();
    }
    ObjectNode copy = Json.read(Json.canonical(object), ObjectNode.class).without("status");
    Owner.unmark(copy);
    ObjectNode metadata = copy.withObjectProperty("metadata").remove(BOOKKEEPING);
    metadata.withObjectProperty("annotations").remove(LAST_APPLIED);
    Stream.of("labels", "annotations")
        .filter(map -> metadata.path(map).isEmpty())
        .forEach(metadata::remove);
    return copy;
  }

  private static void mask(ObjectNode before, ObjectNode after) {
    JsonNode old = before.path("data").deepCopy();
    JsonNode next = after.path("data").deepCopy();
    hide(before, next, " (before)");
    hide(after, old, " (after)");
  }

  private static void hide(ObjectNode secret, JsonNode otherValues, String ifChanged) {
    if (secret.path("data") instanceof ObjectNode values) {
      for (Map.Entry<String, JsonNode> entry : values.properties()) {
        JsonNode other = otherValues.get(entry.getKey());
        boolean changed = other != null && !other.equals(entry.getValue());
        entry.setValue(TextNode.valueOf(changed ? MASK + ifChanged : MASK));
      }
    }
  }

  private static boolean isSecret(ObjectNode object) {
    return object.path("kind").asText().equals("Secret");
  }

  private static List<String> lines(ObjectNode object) {
    return object.isEmpty() ? List.of() : YamlWriter.write(object).lines().toList();
  }
}
