package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/** The conditions of an object's status. */
record Conditions(JsonNode list) {
  static Conditions of(JsonNode object) {
    return new Conditions(object.path("status").path("conditions"));
  }

  Optional<JsonNode> find(String type) {
    return list.valueStream().filter(entry -> entry.path("type").asText().equals(type)).findFirst();
  }

  boolean isTrue(String type) {
    return find(type).filter(entry -> entry.path("status").asText().equals("True")).isPresent();
  }

  boolean isFalse(String type) {
    return find(type).filter(entry -> entry.path("status").asText().equals("False")).isPresent();
  }

  String reason(String type) {
    return find(type).map(entry -> entry.path("reason").asText()).orElse("");
  }

  /** The summary, followed by what the condition gives as its cause. */
  String explain(String summary, String type) {
    String cause =
        find(type)
            .map(entry -> entry.path("message").asText())
            .filter(message -> !message.isBlank())
            .orElseGet(() -> reason(type));
    return cause.isEmpty() ? summary : summary + ": " + cause;
  }

  /** Healthy if this condition is true, and progressing until then. */
  Health healthBy(String type) {
    return isTrue(type) ? Health.HEALTHY : Health.progressing(explain("not " + type, type));
  }
}
