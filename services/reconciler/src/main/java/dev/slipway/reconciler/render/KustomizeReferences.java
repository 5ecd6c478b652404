package dev.slipway.reconciler.render;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.kube.fields.FieldPointers;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The fields in which kustomize takes the name of a file. */
final class KustomizeReferences {
  /** What a file is for, which decides whether it may be encrypted. */
  enum Use {
    MANIFESTS,
    SECRET_VALUES,
    OTHER
  }

  record Reference(String path, Use use) {}

  /** A patch or a plugin's settings may stand where a file's name does. */
  private static final Pattern INLINE = Pattern.compile("(?s).*(\\R|:).*|\\s*[{\\[].*");

  /** Kustomize tries the text as a URL too, and a fragment may hold anything. */
  private static final Pattern URL = Pattern.compile("(?is)\\s*https?:.*");

  private static final Pattern NO_FILES =
      Pattern.compile("(?is).*/(helmCharts|(common)?(labels|annotations))/.*");

  private KustomizeReferences() {}

  /** All but resources and plugins, which may also be folders. */
  static Stream<Reference> ofKustomization(JsonNode kustomization) {
    return Stream.of(
            as(Use.OTHER, texts(kustomization, "crds", "configurations")),
            as(Use.OTHER, paths(kustomization, "openapi", "replacements")),
            as(Use.MANIFESTS, paths(kustomization, "patches", "patchesJson6902")),
            as(
                Use.MANIFESTS,
                texts(kustomization, "patchesStrategicMerge").filter(text -> !isInline(text))),
            as(
                Use.OTHER,
                items(kustomization, "configMapGenerator").flatMap(KustomizeReferences::generated)),
            as(
                Use.SECRET_VALUES,
                items(kustomization, "secretGenerator").flatMap(KustomizeReferences::generated)))
        .flatMap(Function.identity());
  }

  static Stream<Reference> ofPlugin(JsonNode plugin) {
    boolean secret = plugin.path("kind").asText().equals("SecretGenerator");
    return Stream.of(
            as(Use.OTHER, texts(plugin, "path", "targetFilePath")),
            as(Use.OTHER, texts(plugin, "paths").filter(text -> !isInline(text))),
            as(Use.OTHER, paths(plugin, "replacements")),
            as(secret ? Use.SECRET_VALUES : Use.OTHER, generated(plugin)))
        .flatMap(Function.identity());
  }

  /** Gives the files that some settings name their new names. */
  static void rename(JsonNode settings, Map<String, String> names) {
    for (JsonPointer field : FieldPointers.leaves(settings, JsonNode::isTextual)) {
      String text = settings.at(field).asText();
      int start = field.toString().matches("(?i).*/files/\\d+") ? text.indexOf('=') + 1 : 0;
      String name = names.get(text.substring(start));
      if (name != null && !NO_FILES.matcher(field.toString()).matches()) {
        FieldPointers.set(settings, field, TextNode.valueOf(text.substring(0, start) + name));
      }
    }
  }

  static boolean isInline(String text) {
    return INLINE.matcher(text).matches() && !URL.matcher(text).matches();
  }

  /** Kustomize takes a field's name in any case. */
  static Stream<JsonNode> fields(JsonNode parent, String... names) {
    return parent
        .propertyStream()
        .filter(field -> Stream.of(names).anyMatch(field.getKey()::equalsIgnoreCase))
        .map(Map.Entry::getValue);
  }

  // An entry of files is PATH or KEY=PATH.
  private static Stream<String> generated(JsonNode generator) {
    return Stream.concat(
        texts(generator, "files").map(entry -> entry.substring(entry.indexOf('=') + 1)),
        texts(generator, "envs", "env"));
  }

  private static Stream<JsonNode> items(JsonNode parent, String... names) {
    return fields(parent, names)
        .flatMap(value -> value.isArray() ? value.valueStream() : Stream.of(value));
  }

  private static Stream<String> texts(JsonNode parent, String... names) {
    return items(parent, names).map(value -> value.asText("")).filter(text -> !text.isEmpty());
  }

  private static Stream<String> paths(JsonNode parent, String... names) {
    return items(parent, names).flatMap(item -> texts(item, "path"));
  }

  private static Stream<Reference> as(Use use, Stream<String> paths) {
    return paths.map(path -> new Reference(path, use));
  }
}
