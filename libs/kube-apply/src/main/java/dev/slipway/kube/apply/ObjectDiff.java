package dev.slipway.kube.apply;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.slipway.kube.fields.FieldPointers;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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

  /**
   * How other tools know their objects. The first repeats the whole object, with a Secret's values.
   */
  private static final List<String> TRACKING =
      List.of(
          "kubectl.kubernetes.io/last-applied-configuration",
          "argocd.argoproj.io/tracking-id",
          "kustomize.toolkit.fluxcd.io/name",
          "kustomize.toolkit.fluxcd.io/namespace");

  private ObjectDiff() {}

  /**
   * A unified diff; empty if they are alike. Null stands for no object.
   *
   * @param hidden further fields of {@code wanted} to mask in both
   */
  public static String between(
      @Nullable ObjectNode live, @Nullable ObjectNode wanted, List<JsonPointer> hidden) {
    ObjectNode before = shown(live);
    ObjectNode after = shown(wanted);
    Set<JsonPointer> masked = new LinkedHashSet<>(hidden);
    if (isSecret(before) || isSecret(after)) {
      JsonPointer data = JsonPointer.compile("/data");
      Stream.of(before, after)
          .flatMap(secret -> secret.at(data).propertyStream())
          .forEach(entry -> masked.add(data.appendProperty(entry.getKey())));
    }
    masked.forEach(field -> mask(before, after, field));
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
    OwnerMark.unmark(copy);
    ObjectNode metadata = copy.withObjectProperty("metadata").remove(BOOKKEEPING);
    metadata.withObjectProperty("annotations").remove(TRACKING);
    metadata.withObjectProperty("labels").remove(TRACKING);
    Stream.of("labels", "annotations")
        .filter(map -> metadata.path(map).isEmpty())
        .forEach(metadata::remove);
    return copy;
  }

  private static void mask(ObjectNode before, ObjectNode after, JsonPointer field) {
    JsonPointer former = FieldPointers.counterpart(after, field, before);
    JsonNode old = before.at(former);
    JsonNode next = after.at(field);
    boolean changed = !old.isMissingNode() && !next.isMissingNode() && !old.equals(next);
    if (!old.isMissingNode()) {
      FieldPointers.set(before, former, TextNode.valueOf(changed ? MASK + " (before)" : MASK));
    }
    if (!next.isMissingNode()) {
      FieldPointers.set(after, field, TextNode.valueOf(changed ? MASK + " (after)" : MASK));
    }
  }

  private static boolean isSecret(ObjectNode object) {
    return object.path("kind").asText().equals("Secret");
  }

  private static List<String> lines(ObjectNode object) {
    return object.isEmpty() ? List.of() : YamlWriter.write(object).lines().toList();
  }
}
