package dev.slipway.compatibility.surface;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Turns a JSON Schema into an {@link ApiElement}.
 *
 * @param document what {@code $ref} points into
 * @param input whether clients send such values, rather than receive them
 */
record SchemaReader(JsonNode document, boolean input) {
  // A schema has one type, so its bounds cannot be confused.
  private static final Map<String, Trait> BOUNDS =
      Map.of(
          "minimum", Trait.MIN,
          "minLength", Trait.MIN,
          "minItems", Trait.MIN,
          "minProperties", Trait.MIN,
          "maximum", Trait.MAX,
          "maxLength", Trait.MAX,
          "maxItems", Trait.MAX,
          "maxProperties", Trait.MAX,
          "exclusiveMinimum", Trait.ABOVE,
          "exclusiveMaximum", Trait.BELOW);
  private static final Pattern OTHER_KEYWORDS =
      Pattern.compile(
          "\\$schema|title|description|examples|deprecated|type|enum|const|default|pattern|format"
              + "|properties|required|additionalProperties|items|allOf|if|then|else");

  static ApiElement standalone(String name, JsonNode schema) {
    return new SchemaReader(schema, true).read(name, schema);
  }

  ApiElement read(String name, JsonNode schema) {
    if (schema.has("$ref")) {
      return read(name, document.requiredAt(schema.path("$ref").asText().substring(1)));
    }
    schema.fieldNames().forEachRemaining(SchemaReader::requireKnown);
    ApiElement element = ApiElement.named(name);
    if (schema.has("type")) {
      element = element.withSet(input ? Trait.TAKES : Trait.GIVES, types(schema.path("type")));
    }
    if (schema.has("enum") || schema.has("const")) {
      element =
          element.withSet(
              input ? Trait.ONLY : Trait.VALUES,
              texts(schema.path(schema.has("enum") ? "enum" : "const")));
    }
    String shape = (schema.path("format").asText() + " " + schema.path("pattern").asText()).strip();
    if (!shape.isEmpty()) {
      element = element.with(input ? Trait.MATCHING : Trait.SHAPED, shape);
    }
    return (input ? withConstraints(element, schema) : element)
        .withParts(fields(schema))
        .withParts(contents(schema))
        .withParts(cases(schema));
  }

  /** An ignored keyword could narrow a schema without failing the check. */
  private static void requireKnown(String keyword) {
    if (!BOUNDS.containsKey(keyword) && !OTHER_KEYWORDS.matcher(keyword).matches()) {
      throw new IllegalArgumentException("SchemaReader has no rule for the keyword " + keyword);
    }
  }

  private static ApiElement withConstraints(ApiElement plain, JsonNode schema) {
    ApiElement element =
        plain.markedIf(schema.path("description").asText().endsWith("Immutable."), Trait.IMMUTABLE);
    for (Map.Entry<String, Trait> bound : BOUNDS.entrySet()) {
      if (schema.has(bound.getKey())) {
        element = element.with(bound.getValue(), schema.path(bound.getKey()).asText());
      }
    }
    // The default of a record only repeats those of its fields, and would grow with them.
    if (schema.has("default")) {
      JsonNode fallback = schema.path("default");
      boolean repeats = fallback.isObject() && repeatsDefaultsOfFields(fallback, schema);
      element =
          element.with(Trait.DEFAULT, repeats ? "{}" : new String(Json.canonical(fallback), UTF_8));
    }
    JsonNode others = schema.path("additionalProperties");
    return others.isObject() || !others.asBoolean(true)
        ? element.with(Trait.OTHERS, others.isObject() ? "typed" : "refused")
        : element;
  }

  private static boolean repeatsDefaultsOfFields(JsonNode fallback, JsonNode schema) {
    return fallback
        .propertyStream()
        .allMatch(
            field ->
                schema
                    .path("properties")
                    .path(field.getKey())
                    .path("default")
                    .equals(field.getValue()));
  }

  private Stream<ApiElement> fields(JsonNode schema) {
    JsonNode properties = schema.path("properties");
    List<String> required = schema.path("required").valueStream().map(JsonNode::asText).toList();
    return Stream.concat(properties.propertyStream().map(Map.Entry::getKey), required.stream())
        .distinct()
        .map(
            name ->
                read(name, properties.path(name))
                    .markedIf(required.contains(name), input ? Trait.REQUIRED : Trait.ALWAYS));
  }

  private Stream<ApiElement> contents(JsonNode schema) {
    List<ApiElement> contents = new ArrayList<>();
    if (schema.has("items") || texts(schema.path("type")).anyMatch("array"::equals)) {
      contents.add(read("[]", schema.path("items")));
    }
    if (schema.path("additionalProperties").isObject()) {
      contents.add(read("*", schema.path("additionalProperties")));
    }
    return contents.stream();
  }

  private Stream<ApiElement> cases(JsonNode schema) {
    return Stream.concat(
            Stream.of(schema).filter(own -> own.has("if")), schema.path("allOf").valueStream())
        .flatMap(
            choice -> {
              String condition = condition(choice.required("if"));
              return Stream.concat(
                  Stream.of(read("when " + condition, choice.path("then"))),
                  Stream.ofNullable(choice.get("else"))
                      .map(otherwise -> read("unless " + condition, otherwise)));
            });
  }

  private static String condition(JsonNode test) {
    JsonNode name = test.has("type") ? test.path("type") : test.at("/properties/kind/const");
    return name.isTextual() ? name.asText() : test.toString();
  }

  /** A number includes integer, so that widening from one to the other only adds to the set. */
  private static Stream<String> types(JsonNode type) {
    return texts(type)
        .flatMap(name -> name.equals("number") ? Stream.of("integer", name) : Stream.of(name));
  }

  private static Stream<String> texts(JsonNode oneOrMany) {
    return (oneOrMany.isArray() ? oneOrMany.valueStream() : Stream.of(oneOrMany))
        .map(JsonNode::asText);
  }
}
