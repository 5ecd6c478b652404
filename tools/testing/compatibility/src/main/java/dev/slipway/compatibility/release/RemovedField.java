package dev.slipway.compatibility.release;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** A top-level field of a kind's spec that a release had, and that was removed on purpose. */
public record RemovedField(String kind, String field) {
  static RemovedField parse(String line) {
    String[] words = line.split(" ", -1);
    return new RemovedField(words[0], words[1]);
  }

  /** Whether this removal is the reported breaking change. */
  public boolean explains(String breach) {
    return breach.endsWith(" > when %s > spec > %s: is removed".formatted(kind, field));
  }

  /** Takes the field out of a resource of that kind. */
  public void removeFrom(JsonNode resource) {
    if (resource.path("kind").asText().equals(kind)
        && resource.path("spec") instanceof ObjectNode spec) {
      spec.remove(field);
    }
  }
}
