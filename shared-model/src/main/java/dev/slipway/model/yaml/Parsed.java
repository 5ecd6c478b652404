package dev.slipway.model.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;

/**
 * A node as it is read.
 *
 * @param weight roughly its size in bytes, with aliases expanded
 * @param height how deep it nests
 */
record Parsed(JsonNode value, Lines lines, long weight, int height) {
  static Parsed scalar(JsonNode value, int line) {
    return new Parsed(value, new Lines(line, Map.of()), value.asText().length() + 1L, 0);
  }
}
