package dev.slipway.chaos.site;

import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record without its position, so that it equals its repetitions.
 *
 * @param value null for a tombstone
 */
public record TopicRecord(
    String topic, String key, Map<String, String> headers, @Nullable String value) {

  public static TopicRecord of(String topic, Object key, CloudEvent event) {
    return new TopicRecord(topic, key.toString(), Map.of(), Json.text(event));
  }

  public Optional<CloudEvent> event() {
    return Optional.ofNullable(value).map(text -> Json.read(text, CloudEvent.class));
  }

  /** The CloudEvent sequence. A tombstone carries it in a header. */
  public long sequence() {
    return Long.parseLong(
        event().map(CloudEvent::sequence).orElse(headers.getOrDefault("slipway-sequence", "0")));
  }
}
