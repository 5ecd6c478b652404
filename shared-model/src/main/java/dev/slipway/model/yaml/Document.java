package dev.slipway.model.yaml;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;

/** One document of a YAML or JSON text, which remembers the line of each of its parts. */
public final class Document {
  private final JsonNode content;
  private final Lines lines;

  Document(JsonNode content, Lines lines) {
    this.content = content;
    this.lines = lines;
  }

  /** A document that has no text behind it, and so no lines. */
  public static Document of(JsonNode content) {
    return new Document(content, new Lines(0, Map.of()));
  }

  public JsonNode content() {
    return content;
  }

  /**
   * The line of the part at this pointer or, if it is missing, of the nearest part around it; 0 if
   * unknown.
   */
  public int lineOf(String pointer) {
    return nearest(JsonPointer.compile(pointer)).line();
  }

  /** The part at this pointer as a document of its own, such as one item of a list. */
  public Document at(String pointer) {
    return new Document(content.at(pointer), nearest(JsonPointer.compile(pointer)));
  }

  private Lines nearest(JsonPointer pointer) {
    Lines found = lines;
    for (JsonPointer rest = pointer; !rest.matches(); rest = rest.tail()) {
      Lines child = found.children().get(rest.getMatchingProperty());
      if (child == null) {
        break;
      }
      found = child;
    }
    return found;
  }
}
