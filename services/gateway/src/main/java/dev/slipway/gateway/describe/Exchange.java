package dev.slipway.gateway.describe;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Action;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.schema.JsonSchemaWriter;
import dev.slipway.model.schema.Schemas;
import dev.slipway.model.schema.TypeSchema;
import java.util.regex.Pattern;

/** What one route takes and answers, as an operation of an OpenAPI document. */
final class Exchange {
  static final String JSON = "application/json";
  static final String BEARER = "SecurityScheme";

  private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");

  private final ObjectNode operation;

  Exchange(ObjectNode document, String id, String method, String path) {
    operation =
        document
            .withObjectProperty("paths")
            .withObjectProperty(path)
            .putObject(method)
            .put("operationId", id);
    operation.putArray("security").addObject().putArray(BEARER);
    VARIABLE
        .matcher(path)
        .results()
        .forEach(
            variable ->
                parameter(variable.group(1), "path", valuesOf(variable.group(1)))
                    .put("required", true));
    operation
        .withObject("/responses/default")
        .put("description", "A refusal, or a failure")
        .putObject("content")
        .putObject(Problem.CONTENT_TYPE)
        .set("schema", Schemas.component("Problem"));
  }

  Exchange query(String name, Class<?> type, String description) {
    parameter(name, "query", JsonSchemaWriter.OUTPUT.write(TypeSchema.of(type)))
        .put("description", description);
    return this;
  }

  Exchange takes(ObjectNode schema, String... mediaTypes) {
    ObjectNode content =
        operation.putObject("requestBody").put("required", true).putObject("content");
    for (String mediaType : mediaTypes) {
      content.putObject(mediaType).set("schema", schema);
    }
    return this;
  }

  Exchange answers(String component) {
    return answers(JSON, Schemas.component(component));
  }

  Exchange answers(String mediaType, ObjectNode schema) {
    operation
        .withObjectProperty("responses")
        .withObjectProperty("200")
        .put("description", "Done")
        .withObjectProperty("content")
        .putObject(mediaType)
        .set("schema", schema);
    return this;
  }

  Exchange withoutToken() {
    operation.putArray("security");
    return this;
  }

  private ObjectNode parameter(String name, String place, ObjectNode schema) {
    return operation
        .withArrayProperty("parameters")
        .addObject()
        .put("name", name)
        .put("in", place)
        .set("schema", schema);
  }

  private static ObjectNode valuesOf(String variable) {
    ObjectNode schema =
        JsonSchemaWriter.OUTPUT.write(
            TypeSchema.of(variable.equals("verb") ? Action.Verb.class : String.class));
    if (variable.equals("plural")) {
      schema.set("enum", Json.tree(Kinds.ALL.stream().map(Kind::plural).toList()));
    }
    return schema;
  }
}
