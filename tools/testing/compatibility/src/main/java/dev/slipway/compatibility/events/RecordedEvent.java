package dev.slipway.compatibility.events;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** A structured CloudEvent, as it stood on a topic. */
public record RecordedEvent(String topic, @Nullable String key, JsonNode value) {
  public String type() {
    return value.path("type").asText();
  }

  /** The kind of the resource that it is about, or empty. */
  String kind() {
    return key == null ? "" : key.replaceFirst("/.*", "");
  }

  @Override
  public String toString() {
    return "%s for %s on %s".formatted(type(), key, topic);
  }
}
