package dev.slipway.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Validates real traffic against an OpenAPI or AsyncAPI document. It is stricter than the document:
 * a field that the document does not name is a fault.
 */
public final class ApiDocument {
  private static final JsonSchemaFactory SCHEMAS =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7);

  private final JsonNode document;
  private final Map<JsonNode, JsonSchema> compiled = new HashMap<>();

  public ApiDocument(JsonNode document) {
    this.document = document.deepCopy();
    forbidUnknownFields(this.document);
  }

  /** What is wrong with a value, by the schema at this pointer. */
  public List<String> faults(String pointer, JsonNode value) {
    return faults(document.requiredAt(pointer), value);
  }

  /** What is wrong with the records that are on these topics now, by an AsyncAPI document. */
  public List<String> faultsOnTopics(KafkaTestClient broker, String... topics) {
    List<String> faults = new ArrayList<>();
    for (String topic : topics) {
      List<JsonNode> events = broker.events(topic, event -> true);
      if (events.isEmpty()) {
        faults.add(topic + " holds nothing to check");
      }
      events.forEach(
          event ->
              faultsOfEvent(topic, event)
                  .forEach(
                      fault ->
                          faults.add(
                              topic + ", " + event.path("subject").asText() + ": " + fault)));
    }
    return faults;
  }

  public List<String> faultsOfEvent(String topic, JsonNode event) {
    return document
        .path("channels")
        .valueStream()
        .filter(channel -> channel.path("address").asText().equals(topic))
        .flatMap(channel -> channel.path("messages").valueStream())
        .filter(message -> message.path("name").equals(event.path("type")))
        .findFirst()
        .map(message -> faults(message.path("payload"), event))
        .orElse(List.of("no message of the type " + event.path("type")));
  }

  private List<String> faults(JsonNode schema, JsonNode value) {
    return compiled.computeIfAbsent(schema, this::compile).validate(value).stream()
        .map(ValidationMessage::getMessage)
        .toList();
  }

  private JsonSchema compile(JsonNode schema) {
    ObjectNode root = Json.object();
    root.set("components", document.path("components"));
    root.putArray("allOf").add(schema);
    return SCHEMAS.getSchema(root);
  }

  private static void forbidUnknownFields(JsonNode node) {
    node.forEach(ApiDocument::forbidUnknownFields);
    if (node instanceof ObjectNode schema
        && schema.path("type").asText().equals("object")
        && schema.has("properties")
        && !schema.has("allOf")) {
      schema.put("additionalProperties", false);
    }
  }
}
