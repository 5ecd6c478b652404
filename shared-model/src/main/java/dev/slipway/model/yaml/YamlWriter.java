package dev.slipway.model.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.emitter.Emitter;
import org.yaml.snakeyaml.events.DocumentEndEvent;
import org.yaml.snakeyaml.events.DocumentStartEvent;
import org.yaml.snakeyaml.events.ImplicitTuple;
import org.yaml.snakeyaml.events.MappingEndEvent;
import org.yaml.snakeyaml.events.MappingStartEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.events.SequenceEndEvent;
import org.yaml.snakeyaml.events.SequenceStartEvent;
import org.yaml.snakeyaml.events.StreamEndEvent;
import org.yaml.snakeyaml.events.StreamStartEvent;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/** Writes YAML in which text stays text for every reader, be it YAML 1.1 or 1.2. */
public final class YamlWriter {
  private static final Resolver YAML_1_1 = new Resolver();

  private YamlWriter() {}

  public static String write(JsonNode document) {
    return writeAll(List.of(document));
  }

  public static String writeAll(List<? extends JsonNode> documents) {
    DumperOptions options = new DumperOptions();
    options.setSplitLines(false);
    StringWriter text = new StringWriter();
    Emitter emitter = new Emitter(text, options);
    try {
      emitter.emit(new StreamStartEvent(null, null));
      for (JsonNode document : documents) {
        emitter.emit(new DocumentStartEvent(null, null, false, null, null));
        emit(document, emitter);
        emitter.emit(new DocumentEndEvent(null, null, false));
      }
      emitter.emit(new StreamEndEvent(null, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void emit(JsonNode node, Emitter emitter) throws IOException {
    if (node.isObject()) {
      emitter.emit(new MappingStartEvent(null, null, true, null, null, FlowStyle.BLOCK));
      for (Map.Entry<String, JsonNode> field : node.properties()) {
        emitter.emit(text(field.getKey()));
        emit(field.getValue(), emitter);
      }
      emitter.emit(new MappingEndEvent(null, null));
    } else if (node.isArray()) {
      emitter.emit(new SequenceStartEvent(null, null, true, null, null, FlowStyle.BLOCK));
      for (JsonNode item : node) {
        emit(item, emitter);
      }
      emitter.emit(new SequenceEndEvent(null, null));
    } else {
      emitter.emit(
          node.isTextual() ? text(node.asText()) : scalar(node.asText(), ScalarStyle.PLAIN));
    }
  }

  private static ScalarEvent text(String text) {
    // Readers fold these line breaks, and drop a byte order mark, unless they are escaped.
    if (text.chars().anyMatch(c -> "\r\u0085\u2028\u2029\uFEFF".indexOf(c) >= 0)) {
      return scalar(text, ScalarStyle.DOUBLE_QUOTED);
    }
    if (text.contains("\n")) {
      return scalar(text, ScalarStyle.LITERAL);
    }
    boolean readsAsText =
        Scalars.resolve(text).isTextual()
            && !text.equals("=")
            && YAML_1_1.resolve(NodeId.scalar, text, true).equals(Tag.STR);
    return scalar(text, readsAsText ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED);
  }

  private static ScalarEvent scalar(String text, ScalarStyle style) {
    return new ScalarEvent(null, null, new ImplicitTuple(true, true), text, null, null, style);
  }
}
