package dev.slipway.model.yaml;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.model.Json;
import dev.slipway.model.Limits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Reads JSON values that follow one another. */
final class JsonReader {
  private final JsonParser parser;
  private final Limits limits;

  private JsonReader(JsonParser parser, Limits limits) {
    this.parser = parser;
    this.limits = limits;
  }

  static List<Document> read(String text, Limits limits) {
    try (JsonParser parser = Json.mapper().createParser(text)) {
      return new JsonReader(parser, limits).documents();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Document> documents() throws IOException {
    List<Document> documents = new ArrayList<>();
    try {
      while (parser.nextToken() != null) {
        Documents.add(documents, node(0), limits);
      }
    } catch (JsonEOFException e) {
      throw new UnreadableText(parser.currentLocation().getLineNr(), "the JSON ends too early");
    } catch (JsonProcessingException e) {
      throw new UnreadableText(
          parser.currentLocation().getLineNr(),
          "not valid JSON near column " + parser.currentLocation().getColumnNr());
    }
    return documents;
  }

  private Parsed node(int depth) throws IOException {
    int line = line();
    if (!parser.currentToken().isStructStart()) {
      return Parsed.scalar(scalar(), line);
    }
    Branch.checkDepth(depth + 1, limits, line);
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      Branch items = Branch.sequence(line);
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(node(depth + 1));
      }
      return items.done();
    }
    Branch fields = Branch.mapping(line);
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      int keyLine = line();
      parser.nextToken();
      fields.put(key, keyLine, node(depth + 1));
    }
    return fields.done();
  }

  private JsonNode scalar() throws IOException {
    return parser.currentToken() == JsonToken.VALUE_STRING
        ? TextNode.valueOf(parser.getText())
        : Scalars.resolve(parser.getText());
  }

  private int line() {
    return parser.currentTokenLocation().getLineNr();
  }
}
