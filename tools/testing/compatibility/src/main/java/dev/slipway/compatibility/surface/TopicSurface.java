package dev.slipway.compatibility.surface;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.Stream;

/** Describes the topics of an AsyncAPI document, and the event types on each. */
final class TopicSurface {
  private TopicSurface() {}

  static Stream<ApiElement> of(JsonNode asyncApi) {
    return asyncApi.required("operations").valueStream().map(each -> topic(asyncApi, each));
  }

  private static ApiElement topic(JsonNode asyncApi, JsonNode operation) {
    JsonNode channel = asyncApi.requiredAt(operation.at("/channel/$ref").asText().substring(1));
    SchemaReader reader =
        new SchemaReader(asyncApi, operation.path("action").asText().equals("receive"));
    return ApiElement.named(channel.required("address").asText())
        .withParts(
            channel
                .path("messages")
                .valueStream()
                .map(event -> reader.read(event.required("name").asText(), event.path("payload"))));
  }
}
