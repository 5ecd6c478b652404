package dev.slipway.cli.jsonpath;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Map;

/**
 * Text with expressions in braces, as in <code>{range .items[*]}{.metadata.name}{"\n"}{end}</code>.
 */
public final class JsonPathTemplate {
  /** Prints one piece of a template for the current value. */
  interface Piece {
    void print(JsonNode current, StringBuilder out);
  }

  private final List<Piece> pieces;

  private JsonPathTemplate(List<Piece> pieces) {
    this.pieces = pieces;
  }

  /** Throws {@link IllegalArgumentException}, which says what is wrong and where. */
  public static JsonPathTemplate parse(String text) {
    return new JsonPathTemplate(new JsonPathParser(text).template());
  }

  /** A missing key prints nothing. An index out of bounds, or a wrong type, fails the command. */
  public String apply(JsonNode data) {
    StringBuilder out = new StringBuilder();
    pieces.forEach(piece -> piece.print(data, out));
    return out.toString();
  }

  static Piece literal(String text) {
    return (current, out) -> out.append(text);
  }

  static Piece values(JsonPathStep path) {
    return (current, out) ->
        out.append(path.from(current).stream().map(JsonPathTemplate::text).collect(joining(" ")));
  }

  static Piece range(JsonPathStep path, List<Piece> body) {
    return (current, out) ->
        path.from(current).forEach(each -> body.forEach(piece -> piece.print(each, out)));
  }

  private static String text(JsonNode value) {
    return value.isTextual() ? value.asText() : json(value);
  }

  /** As Go writes it: with sorted keys, and escaped for HTML. */
  private static String json(JsonNode value) {
    if (value.isObject()) {
      return value
          .propertyStream()
          .sorted(Map.Entry.comparingByKey())
          .map(field -> json(TextNode.valueOf(field.getKey())) + ":" + json(field.getValue()))
          .collect(joining(",", "{", "}"));
    }
    if (value.isArray()) {
      return value.valueStream().map(JsonPathTemplate::json).collect(joining(",", "[", "]"));
    }
    return value.isNumber()
        ? value.decimalValue().stripTrailingZeros().toPlainString()
        : value.toString().replace("&", "\\u0026").replace("<", "\\u003c").replace(">", "\\u003e");
  }
}
