package dev.slipway.model.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.model.Excerpts;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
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

/** Builds trees from SnakeYAML's events, so that limits apply before memory is spent. */
final class YamlReader {
  private static final int LONGEST_PROBLEM = 200;

  private final Parser parser;
  private final ParseLimits parseLimits;
  private final boolean keysMayRepeat;
  private final Map<String, ParsedNode> anchors = new HashMap<>();

  private YamlReader(String text, ParseLimits parseLimits, boolean keysMayRepeat) {
    this.keysMayRepeat = keysMayRepeat;
    this.parser = new ParserImpl(new TextCursor(text), new LoaderOptions());
    this.parseLimits = parseLimits;
  }

  static void read(String text, ParseLimits parseLimits, Consumer<Document> taker) {
    new YamlReader(text, parseLimits, false).documents(text, taker);
  }

  static void readRepeatingKeys(String text, ParseLimits parseLimits, Consumer<Document> taker) {
    new YamlReader(text, parseLimits, true).documents(text, taker);
  }

  private void documents(String text, Consumer<Document> taker) {
    try {
      while (!parser.checkEvent(Event.ID.StreamEnd)) {
        if (parser.getEvent().is(Event.ID.DocumentStart)) {
          anchors.clear();
          ParsedNode root =
              node(ParseLimits.depthAround(parser.checkEvent(Event.ID.SequenceStart)));
          taker.accept(parseLimits.endDocument(root));
        }
      }
    } catch (MarkedYAMLException e) {
      int line = e.getProblemMark() == null ? 0 : e.getProblemMark().getLine() + 1;
      throw new UnreadableText(
          line,
          "not valid YAML: " + SyntaxHints.near(line, text).orElseGet(() -> brief(e.getProblem())));
    } catch (YAMLException | NumberFormatException e) {
      throw new UnreadableText(0, "not valid YAML");
    }
  }

  // The parser may name a tag or a number, of any length.
  private static String brief(String problem) {
    return Excerpts.text(problem, LONGEST_PROBLEM);
  }

  private ParsedNode node(int depth) {
    NodeEvent event = (NodeEvent) parser.getEvent();
    int line = event.getStartMark().getLine() + 1;
    if (event instanceof AliasEvent) {
      return expand(event.getAnchor(), depth, line);
    }
    parseLimits.countValues(1, line);
    ParsedNode node;
    if (event instanceof ScalarEvent scalar) {
      node = ParsedNode.scalar(scalar(scalar, line), line);
    } else {
      parseLimits.checkDepth(depth + 1, line);
      node =
          event.is(Event.ID.SequenceStart) ? sequence(depth + 1, line) : mapping(depth + 1, line);
    }
    if (event.getAnchor() != null) {
      anchors.put(event.getAnchor(), node);
    }
    return node;
  }

  private ParsedNode expand(String anchor, int depth, int line) {
    ParsedNode original = anchors.get(anchor);
    if (original == null) {
      throw new UnreadableText(
          line, "an alias has no anchor before it; quote text that starts with *");
    }
    parseLimits.checkDepth(depth + original.height(), line);
    parseLimits.countAlias(original, line);
    return new ParsedNode(
        original.value(),
        LineNumbers.at(line),
        original.weight(),
        original.values(),
        original.height());
  }

  private ParsedNode sequence(int depth, int line) {
    ContainerBuilder items = ContainerBuilder.sequence(line);
    while (!parser.checkEvent(Event.ID.SequenceEnd)) {
      items.add(node(depth));
    }
    parser.getEvent();
    return items.done();
  }

  private ParsedNode mapping(int depth, int line) {
    ContainerBuilder fields = ContainerBuilder.mapping(line);
    while (!parser.checkEvent(Event.ID.MappingEnd)) {
      boolean merges =
          parser.peekEvent() instanceof ScalarEvent key
              && key.isPlain()
              && key.getValue().equals("<<");
      ParsedNode key = node(depth);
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
