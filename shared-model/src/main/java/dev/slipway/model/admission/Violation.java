package dev.slipway.model.admission;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Field;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.UnreadableText;
import org.jspecify.annotations.Nullable;

/**
 * One fault of a request.
 *
 * @param document which document, from 0; a list's items count one by one
 * @param resource its kind and name, as far as they could be read
 * @param pointer the field as an RFC 6901 pointer into the document
 */
public record Violation(
    @Nullable Integer document,
    @Nullable String resource,
    String field,
    String pointer,
    @Nullable Integer line,
    String message) {

  public static Violation of(UnreadableText fault) {
    return new Violation(
        null,
        null,
        "",
        "",
        fault.line() > 0 ? fault.line() : null,
        String.valueOf(fault.getMessage()));
  }

  static Violation of(int index, Document document, Field.Fault fault) {
    JsonNode kind = document.content().path("kind");
    JsonNode name = document.content().at("/metadata/name");
    int line = document.lineOf(fault.pointer());
    return new Violation(
        index,
        kind.isTextual() && name.isTextual()
            ? Suggestions.shortened(kind.asText()) + " " + Suggestions.shortened(name.asText())
            : null,
        Suggestions.shortened(fault.field()),
        Suggestions.shortened(fault.pointer()),
        line > 0 ? line : null,
        fault.message());
  }

  /** The fault in one line, without its position. */
  public String describe() {
    return (resource == null ? "" : resource + ": ")
        + (field.isEmpty() ? "" : field + ": ")
        + message;
  }
}
