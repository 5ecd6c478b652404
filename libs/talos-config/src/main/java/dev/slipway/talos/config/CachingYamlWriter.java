package dev.slipway.talos.config;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes configs as YAML, and remembers the text of each block two levels down. Machines differ in
 * few of those, and writing YAML is most of the cost of a config.
 */
final class CachingYamlWriter {
  private record Block(String outer, String inner, JsonNode value) {}

  private final Map<Block, String> blocks = new HashMap<>();

  String of(List<ConfigDocument> documents) {
    return documents.stream().map(document -> of(document.written())).collect(joining("---\n"));
  }

  private String of(JsonNode document) {
    StringBuilder text = new StringBuilder();
    document.forEachEntry(
        (outer, value) -> {
          if (value.isObject() && !value.isEmpty()) {
            text.append(outer).append(":\n");
            value.forEachEntry((inner, entry) -> text.append(block(outer, inner, entry)));
          } else {
            text.append(block("", outer, value));
          }
        });
    return text.toString();
  }

  private String block(String outer, String inner, JsonNode value) {
    return blocks.computeIfAbsent(new Block(outer, inner, value), CachingYamlWriter::write);
  }

  private static String write(Block block) {
    ObjectNode entry = Json.object().set(block.inner(), block.value());
    String text =
        YamlWriter.write(block.outer().isEmpty() ? entry : Json.object().set(block.outer(), entry));
    // Text that ends in blank lines makes the writer close the document.
    int end = text.length() - (text.endsWith("\n...\n") ? "...\n".length() : 0);
    return text.substring(block.outer().isEmpty() ? 0 : text.indexOf('\n') + 1, end);
  }
}
