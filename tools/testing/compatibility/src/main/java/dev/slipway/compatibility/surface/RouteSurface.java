package dev.slipway.compatibility.surface;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Describes the routes of an OpenAPI document. */
final class RouteSurface {
  private RouteSurface() {}

  static Stream<ApiElement> of(JsonNode openApi) {
    SchemaReader input = new SchemaReader(openApi, true);
    SchemaReader output = new SchemaReader(openApi, false);
    List<ApiElement> routes = new ArrayList<>();
    for (Map.Entry<String, JsonNode> path : openApi.required("paths").properties()) {
      for (Map.Entry<String, JsonNode> method : path.getValue().properties()) {
        JsonNode operation = method.getValue();
        routes.add(
            ApiElement.named(method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey())
                // Generated clients name their methods after it.
                .with(Trait.IS, operation.path("operationId").asText())
                .markedIf(!operation.path("security").isEmpty(), Trait.AUTHENTICATED)
                .withParts(parameters(operation, input))
                .withParts(body(operation, input))
                .withParts(responses(operation, output)));
      }
    }
    // No route refers to it, since OpenAPI cannot describe the events of a stream.
    JsonNode watchEvent = openApi.at("/components/schemas/WatchEvent");
    if (!watchEvent.isMissingNode()) {
      routes.add(output.read("WatchEvent", watchEvent));
    }
    return routes.stream();
  }

  private static Stream<ApiElement> parameters(JsonNode operation, SchemaReader input) {
    return operation
        .path("parameters")
        .valueStream()
        .map(
            parameter ->
                input
                    .read(
                        parameter.required("in").asText() + " " + parameter.path("name").asText(),
                        parameter.path("schema"))
                    .markedIf(parameter.path("required").asBoolean(), Trait.REQUIRED));
  }

  private static Stream<ApiElement> body(JsonNode operation, SchemaReader input) {
    return Stream.ofNullable(operation.get("requestBody"))
        .map(
            body ->
                content("body", body, input)
                    .markedIf(body.path("required").asBoolean(), Trait.REQUIRED));
  }

  private static Stream<ApiElement> responses(JsonNode operation, SchemaReader output) {
    return operation
        .path("responses")
        .propertyStream()
        .map(response -> content("response " + response.getKey(), response.getValue(), output));
  }

  private static ApiElement content(String name, JsonNode message, SchemaReader reader) {
    return ApiElement.named(name)
        .withParts(
            message
                .path("content")
                .propertyStream()
                .map(media -> reader.read(media.getKey(), media.getValue().path("schema"))));
  }
}
