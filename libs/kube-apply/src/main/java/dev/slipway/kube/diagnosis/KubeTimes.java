package dev.slipway.kube.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.stream.Stream;

/** The times in Kubernetes objects. One that is missing reads as the epoch. */
public final class KubeTimes {
  private KubeTimes() {}

  public static Instant createdAt(JsonNode object) {
    return of(object.at("/metadata/creationTimestamp"));
  }

  /** The two event APIs keep it in different fields. */
  public static Instant lastSeen(JsonNode event) {
    return Stream.of("/series/lastObservedTime", "/lastTimestamp", "/eventTime")
        .map(event::at)
        .filter(JsonNode::isTextual)
        .findFirst()
        .map(KubeTimes::of)
        .orElseGet(() -> createdAt(event));
  }

  static Instant of(JsonNode time) {
    try {
      return time.isTextual() ? Instant.parse(time.asText()) : Instant.EPOCH;
    } catch (DateTimeParseException e) {
      return Instant.EPOCH;
    }
  }
}
