package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Applies patches in Talos' own format to a config of several documents. */
final class StrategicPatches {
  private StrategicPatches() {}

  /** {@code field} is where the patches stand, for messages. */
  static List<ConfigDocument> apply(
      List<ConfigDocument> config,
      List<JsonNode> patches,
      Function<SecretKeyRef, Optional<String>> secrets,
      ConfigSchema schema,
      String field) {
    List<ConfigDocument> patched = new ArrayList<>(config);
    for (int index = 0; index < patches.size(); index++) {
      try {
        documentsOf(patches.get(index), secrets).forEach(patch -> apply(patched, patch, schema));
      } catch (DocumentFault e) {
        throw new InvalidConfig("%s[%s] %s".formatted(field, index, e.getMessage()));
      }
    }
    return patched;
  }

  /** A patch is one document, YAML text with any number of them, or a Secret with such text. */
  private static List<JsonNode> documentsOf(
      JsonNode patch, Function<SecretKeyRef, Optional<String>> secrets) {
    SecretKeyRef from = TalosConfig.secretOf(patch).orElse(null);
    if (from != null) {
      return parse(
          secrets
              .apply(from)
              .orElseThrow(
                  () ->
                      new DocumentFault(
                          "cannot be read: there is no key %s in a Secret named %s"
                              .formatted(from.key(), from.name()))));
    }
    return patch.isTextual() ? parse(patch.asText()) : List.of(patch);
  }

  static List<JsonNode> parse(String yaml) {
    try {
      return Documents.read(yaml).stream().map(Document::content).toList();
    } catch (UnreadableText e) {
      throw new DocumentFault("is not valid YAML, at line " + e.line());
    }
  }

  private static void apply(List<ConfigDocument> config, JsonNode given, ConfigSchema schema) {
    ValueType.Section type = ConfigDocument.typeOf(given, schema);
    ConfigDocument.Id id = ConfigDocument.Id.of(given);
    int index = config.stream().map(ConfigDocument::id).toList().indexOf(id);
    if (PatchDeletion.isMarked(given)) {
      if (id.kind().equals(ConfigSchema.MAIN)) {
        throw new DocumentFault("deletes the v1alpha1 document, which every node needs");
      }
      config.remove(existing(index, id));
      return;
    }
    ObjectNode rest = given.deepCopy();
    for (PatchDeletion deletion : PatchDeletion.extract(rest)) {
      ConfigDocument old = config.get(existing(index, id));
      config.set(index, old.with(deletion.applyTo(old, new ConfigDecoder(schema))));
    }
    ConfigDocument patch = ConfigDocument.read(rest, schema);
    if (index < 0) {
      config.add(patch);
    } else {
      ConfigDocument old = config.get(index);
      config.set(index, old.with(StrategicMerge.of(old.content(), patch.content(), type, "")));
    }
  }

  private static int existing(int index, ConfigDocument.Id id) {
    if (index < 0) {
      throw new DocumentFault(
          "has a deletion for the document " + id + ", which the config does not have");
    }
    return index;
  }
}
