package dev.slipway.model.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.model.Limits;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;

/** Builds trees from SnakeYAML's events, so that limits apply before memory is spent. */
final class YamlReader {
  private final Parser parser;
  private final Limits limits;
  private final boolean keysMayRepeat;
  private final Map<String, Parsed> anchors = new HashMap<>();
  private long expandedInDocument;
  private long expandedInAll;

  private YamlReader(String text, Limits limits, boolean keysMayRepeat) {
    this.keysMayRepeat = keysMayRepeat;
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    this.parser = new ParserImpl(new StreamReader(text), options);
    this.limits = limits;
  }

  static List<Document> read(String text, Limits limits) {
    return read(text, limits, false);
  }

  static List<Document> readRepeatingKeys(String text, Limits limits) {
    return read(text, limits, true);
  }

  private static List<Document> read(String text, Limits limits, boolean keysMayRepeat) {
    try {
      return new YamlReader(text, limits, keysMayRepeat).documents();
    } catch (MarkedYAMLException e) {
      int line = e.getProblemMark() == null ? 0 : e.getProblemMark().getLine() + 1;
      throw new UnreadableText(
          line, "not valid YAML: " + Slips.near(line, text).orElse(e.getProblem()));
    } catch (ReaderException e) {
      int line =
          1
              + (int)
                  text.chars().limit(text.indexOf(e.getCodePoint())).filter(c -> c == '\n').count();
      throw new UnreadableText(
          line, "not valid YAML: the character U+%04X is not allowed".formatted(e.getCodePoint()));
    } catch (YAMLException | NumberFormatException e) {
      throw new UnreadableText(0, "not valid YAML");
    }
  }

  private List<Document> documents() {
    List<Document> documents = new ArrayList<>();
    while (!parser.checkEvent(Event.ID.StreamEnd)) {
      if (parser.getEvent().is(Event.ID.DocumentStart)) {
        anchors.clear();
        expandedInDocument = 0;
        Documents.add(documents, node(0), limits);
      }
    }
    return documents;
  }

  private Parsed node(int depth) {
    NodeEvent event = (NodeEvent) parser.getEvent();
    int line = event.getStartMark().getLine() + 1;
    if (event instanceof AliasEvent) {
      return expand(event.getAnchor(), depth, line);
    }
    Parsed node;
    if (event instanceof ScalarEvent scalar) {
      node = Parsed.scalar(scalar(scalar, line), line);
    } else {
      Branch.checkDepth(depth + 1, limits, line);
      node =
          event.is(Event.ID.SequenceStart) ? sequence(depth + 1, line) : mapping(depth + 1, line);
    }
    if (event.getAnchor() != null) {
      anchors.put(event.getAnchor(), node);
    }
    return node;
  }

  private Parsed expand(String anchor, int depth, int line) {
    Parsed original = anchors.get(anchor);
    if (original == null) {
      throw new UnreadableText(
          line, "an alias has no anchor before it; quote text that starts with *");
    }
    Branch.checkDepth(depth + original.height(), limits, line);
    expandedInDocument += original.weight();
    expandedInAll += original.weight();
    if (expandedInDocument > limits.resourceBytes() || expandedInAll > limits.requestBytes()) {
      int limit =
          expandedInAll > limits.requestBytes() ? limits.requestBytes() : limits.resourceBytes();
      throw new UnreadableText(line, "aliases expand past the limit of " + Limits.size(limit));
    }
    return new Parsed(
        original.value().deepCopy(),
        new Lines(line, Map.of()),
        original.weight(),
        original.height());
  }

  private Parsed sequence(int depth, int line) {
    Branch items = Branch.sequence(line);
    while (!parser.checkEvent(Event.ID.SequenceEnd)) {
      items.add(node(depth));
    }
    parser.getEvent();
    return items.done();
  }

  private Parsed mapping(int depth, int line) {
    Branch fields = Branch.mapping(line);
    while (!parser.checkEvent(Event.ID.MappingEnd)) {
      boolean merges =
          parser.peekEvent() instanceof ScalarEvent key
              && key.isPlain()
              && key.getValue().equals("<<");
      Parsed key = node(depth);
      int keyLine = key.lines().line();
      if (merges) {
        fields.merge(node(depth), keyLine);
      } else if (key.value().isContainerNode() || key.value().isNull()) {
        throw new UnreadableText(keyLine, "a key must be text; quote a value that starts with {");
      } else {
        if (keysMayRepeat) {
          fields.allowAgain(key.value().asText());
        }
        fields.put(key.value().asText(), keyLine, node(depth));
      }
    }
    parser.getEvent();
    return fields.done();
  }

  private static JsonNode scalar(ScalarEvent event, int line) {
    String text = event.getValue();
    if (event.getTag() == null) {
      if (event.isPlain() && Scalars.isNotFinite(text)) {
        throw new UnreadableText(line, text + " has no JSON form; quote it if it is text");
      }
      return event.isPlain() ? Scalars.resolve(text) : TextNode.valueOf(text);
    }
    String tag = event.getTag().replace(Tag.PREFIX, "!!");
    if (tag.equals("!!binary")) {
      try {
        return TextNode.valueOf(new String(Base64.getMimeDecoder().decode(text), UTF_8));
      } catch (IllegalArgumentException e) {
        throw new UnreadableText(line, "a !!binary value is not base64");
      }
    }
    return Set.of("!!int", "!!float", "!!bool", "!!null").contains(tag)
        ? Scalars.resolve(text)
        : TextNode.valueOf(text);
  }
}
