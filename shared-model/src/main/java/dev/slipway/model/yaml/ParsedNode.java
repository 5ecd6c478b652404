package dev.slipway.model.yaml;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A node as it is read.
 *
 * @param weight roughly its size in bytes, with aliases expanded
 * @param values how many keys and values it has, with aliases expanded
 * @param height how deep it nests
 */
record ParsedNode(JsonNode value, LineNumbers lines, long weight, long values, int height) {
  static ParsedNode scalar(JsonNode value, int line) {
    requireWhole(value.asText(), line);
    return new ParsedNode(value, LineNumbers.at(line), value.asText().length() + 1L, 1, 0);
  }

  /** An escape can spell half of a surrogate pair, which UTF-8 would store as a question mark. */
  static void requireWhole(String text, int line) {
    int at = 0;
    while (at < text.length()) {
      int character = text.codePointAt(at);
      if (character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE) {
        throw new UnreadableText(line, "a \\u escape spells only half of a character");
      }
      at += Character.charCount(character);
    }
  }
}
