package dev.slipway.model.yaml;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads JSON values that follow one another. */
final class JsonReader {
  /** Jackson's own bounds would show as a syntax error, where ours are named. */
  private static final JsonFactory PARSERS =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private final JsonParser parser;
  private final ParseLimits parseLimits;

  private JsonReader(JsonParser parser, ParseLimits parseLimits) {
    this.parser = parser;
    this.parseLimits = parseLimits;
  }

  /** Why the text is not JSON, as far as the limits let it be read. Builds nothing. */
  static Optional<UnreadableText> syntaxFault(String text, ParseLimits parseLimits) {
    try {
      parse(
          text,
          parser -> {
            long values = 0;
            while (parseLimits.allowsDepth(parser.getParsingContext().getNestingDepth() - 1)
                && parseLimits.allowsValues(values)) {
              JsonToken token = parser.nextToken();
              if (token == null) {
                return;
              }
              values += token.isStructEnd() ? 0 : 1;
            }
          });
      return Optional.empty();
    } catch (UnreadableText e) {
      return Optional.of(e);
    }
  }

  static void read(String text, ParseLimits parseLimits, Consumer<Document> taker) {
    parse(
        text,
        parser -> {
          JsonReader reader = new JsonReader(parser, parseLimits);
          while (parser.nextToken() != null) {
            ParsedNode root =
                reader.node(ParseLimits.depthAround(parser.isExpectedStartArrayToken()));
            taker.accept(parseLimits.endDocument(root));
          }
        });
  }

  private interface Walk {
    void through(JsonParser parser) throws IOException;
  }

  private static void parse(String text, Walk walk) {
    try (JsonParser parser = PARSERS.createParser(text)) {
      try {
        walk.through(parser);
      } catch (JsonEOFException e) {
        throw new UnreadableText(parser.currentLocation().getLineNr(), "the JSON ends too early");
      } catch (JsonProcessingException e) {
        throw new UnreadableText(
            parser.currentLocation().getLineNr(),
            "not valid JSON near column " + parser.currentLocation().getColumnNr());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ParsedNode node(int depth) throws IOException {
    int line = line();
    parseLimits.countValues(1, line);
    if (!parser.currentToken().isStructStart()) {
      return ParsedNode.scalar(scalar(), line);
    }
    parseLimits.checkDepth(depth + 1, line);
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      ContainerBuilder items = ContainerBuilder.sequence(line);
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(node(depth + 1));
      }
      return items.done();
    }
    ContainerBuilder fields = ContainerBuilder.mapping(line);
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      int keyLine = line();
      ParsedNode.requireWhole(key, keyLine);
      parseLimits.countValues(1, keyLine);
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
