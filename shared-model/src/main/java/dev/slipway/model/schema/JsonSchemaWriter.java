package dev.slipway.model.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Durations;
import dev.slipway.model.Json;
import dev.slipway.model.schema.TypeSchema.Form;
import dev.slipway.model.schema.TypeSchema.Member;
import java.util.Optional;
import java.util.Set;

/**
 * Writes a {@link TypeSchema} as JSON Schema, with only the keywords that draft 7 and 2020-12
 * share.
 */
public enum JsonSchemaWriter {
  /** What admission takes: no unknown field, and null for a field that is left out. */
  INPUT,
  /** What Slipway writes. A later release may add fields. */
  OUTPUT,
  /**
   * For a CustomResourceDefinition. Unknown fields are kept so that admission refuses them, since
   * the API server would drop them silently for some clients. Defaults are left to admission too.
   */
  KUBERNETES;

  private static final String KEEP_UNKNOWN = "x-kubernetes-preserve-unknown-fields";

  public ObjectNode write(TypeSchema outline) {
    ObjectNode schema = Json.object();
    describe(schema, outline.description());
    typeOf(outline.form()).ifPresent(type -> schema.put("type", type));
    switch (outline.form()) {
      case DURATION -> schema.put("pattern", "^" + Durations.PATTERN + "$").put("minLength", 1);
      case TIME -> schema.put("format", "date-time");
      case CHOICE -> schema.set("enum", Json.tree(outline.choices().keySet()));
      case LIST -> schema.set("items", write(requireNonNull(outline.element())));
      case MAP -> schema.set("additionalProperties", write(requireNonNull(outline.element())));
      case RECORD -> addMembers(schema, outline);
      default -> {}
    }
    if (this == KUBERNETES && Set.of(Form.RECORD, Form.OBJECT, Form.ANY).contains(outline.form())) {
      schema.put(KEEP_UNKNOWN, true);
      if (outline.form() == Form.ANY) {
        schema.put("nullable", true);
      }
    }
    return schema;
  }

  private void addMembers(ObjectNode schema, TypeSchema outline) {
    ObjectNode properties = schema.putObject("properties");
    outline
        .members()
        .forEach(
            (name, member) -> {
              properties.set(name, property(member));
              if (isRequired(member)) {
                schema.withArrayProperty("required").add(name);
              }
            });
    if (this == INPUT) {
      schema.put("additionalProperties", false);
    }
  }

  /** A field that is always written may still be left to its default. */
  private boolean isRequired(Member member) {
    return member.required() && (this == OUTPUT || member.fallback() == null);
  }

  private ObjectNode property(Member member) {
    ObjectNode schema = write(member.type());
    JsonNode fallback = member.fallback();
    boolean tellDefault = this == KUBERNETES && fallback != null && !fallback.isObject();
    describe(
        schema,
        member.summary()
            + (member.immutable() ? " Immutable." : "")
            + (tellDefault ? " Default: " + fallback + "." : ""));
    if (this == INPUT && fallback != null) {
      schema.set("default", fallback);
    }
    if (this == INPUT && !isRequired(member) && schema.has("type")) {
      String type = schema.path("type").asText();
      schema.putArray("type").add(type).add("null");
      if (schema.has("enum")) {
        schema.withArrayProperty("enum").addNull();
      }
    }
    return schema;
  }

  private static void describe(ObjectNode schema, String description) {
    if (!description.isBlank()) {
      schema.put("description", description.strip());
    }
  }

  private static Optional<String> typeOf(Form form) {
    return switch (form) {
      case TEXT, DURATION, TIME, CHOICE -> Optional.of("string");
      case BOOLEAN -> Optional.of("boolean");
      case INTEGER -> Optional.of("integer");
      case NUMBER -> Optional.of("number");
      case LIST -> Optional.of("array");
      case RECORD, MAP, OBJECT -> Optional.of("object");
      case ANY -> Optional.empty();
    };
  }
}
