package dev.slipway.talos.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.admission.Suggestions;
import dev.slipway.talos.config.ValueType.Section;

/**
 * One document of a config, holding only keys and types that Talos knows. Its content is shared
 * between configs and is never changed.
 */
record ConfigDocument(Id id, Section type, JsonNode content) {
  /** What a patch finds its document by. The name is empty for a kind that has none. */
  record Id(String kind, String name) {
    static Id of(JsonNode document) {
      return new Id(
          document.path("kind").asText(ConfigSchema.MAIN), document.path("name").asText(""));
    }

    @Override
    public String toString() {
      return name.isEmpty() ? kind : kind + " " + name;
    }
  }

  static ConfigDocument read(JsonNode document, ConfigSchema schema) {
    Section type = typeOf(document, schema);
    Id id = Id.of(document);
    String place = id.kind().equals(ConfigSchema.MAIN) ? "" : id + ": ";
    return new ConfigDocument(
        id, type, new ConfigDecoder(schema).decode(withAutoOff(document), type, place));
  }

  static Section typeOf(JsonNode document, ConfigSchema schema) {
    if (!document.isObject()) {
      throw new DocumentFault(
          document.isArray()
              ? "is a list where a mapping belongs; RFC 6902 operations go under configPatches"
              : "has a document that is not a mapping");
    }
    String kind = Id.of(document).kind();
    if (document.has("kind") && !document.path("apiVersion").asText().equals("v1alpha1")) {
      throw new DocumentFault("needs apiVersion: v1alpha1 beside its kind");
    }
    return schema
        .kind(kind)
        .orElseThrow(
            () ->
                new DocumentFault(
                    "has the kind %s, which %s does not know; %s"
                        .formatted(
                            kind, schema.talos(), Suggestions.nearest(kind, schema.kinds()))));
  }

  ConfigDocument with(JsonNode newContent) {
    return new ConfigDocument(id, type, newContent);
  }

  /** As Talos would write it. */
  JsonNode written() {
    return ConfigEncoder.encode(content, type);
  }

  /** Talos' manual writes {@code auto: off} without quotes, and kubectl's YAML makes that false. */
  private static JsonNode withAutoOff(JsonNode document) {
    return document.path("kind").asText().equals("HostnameConfig")
            && document.path("auto").equals(BooleanNode.FALSE)
        ? ((ObjectNode) document).deepCopy().put("auto", "off")
        : document;
  }

  @Override
  public String toString() {
    return id.toString();
  }
}
