package dev.slipway.model.yaml;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeType;

/** One document of a YAML or JSON text, which remembers the line of each of its parts. */
public final class Document {
  private final LineNumbers lines;
  private JsonNode content;

  /** An alias is its anchor's own node until the content is asked for, since copies are costly. */
  private boolean sharesNodes;

  Document(JsonNode content, LineNumbers lines, boolean sharesNodes) {
    this.content = content;
    this.lines = lines;
    this.sharesNodes = sharesNodes;
  }

  /** A document that has no text behind it, and so no lines. */
  public static Document of(JsonNode content) {
    return new Document(content, LineNumbers.at(0), false);
  }

  public synchronized JsonNode content() {
    if (sharesNodes) {
      content = content.deepCopy();
      sharesNodes = false;
    }
    return content;
  }

  /** That of the content, at no cost. */
  public synchronized JsonNodeType type() {
    return content.getNodeType();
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
    return new Document(content().at(pointer), nearest(JsonPointer.compile(pointer)), false);
  }

  private LineNumbers nearest(JsonPointer pointer) {
    LineNumbers found = lines;
    for (JsonPointer rest = pointer; !rest.matches(); rest = rest.tail()) {
      LineNumbers child = found.child(rest).orElse(null);
      if (child == null) {
        break;
      }
      found = child;
    }
    return found;
  }
}
