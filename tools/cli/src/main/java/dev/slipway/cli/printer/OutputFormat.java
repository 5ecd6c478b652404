package dev.slipway.cli.printer;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import java.io.UncheckedIOException;
import java.util.List;

/** The forms of output that programs read. */
public enum OutputFormat {
  JSON,
  YAML;

  public String write(JsonNode value) {
    return this == YAML ? YamlWriter.write(value) : indented(value);
  }

  public String writeList(List<JsonNode> items) {
    ObjectNode list = Json.object();
    list.putArray("items").addAll(items);
    return write(list);
  }

  /** One of an endless series: a line of JSON, or a YAML document. */
  public String writeNext(JsonNode value) {
    return this == YAML ? "---\n" + YamlWriter.write(value) : Json.text(value);
  }

  private static String indented(JsonNode value) {
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withObjectEmptySeparator("")
            .withArrayEmptySeparator("");
    DefaultPrettyPrinter printer =
        new DefaultPrettyPrinter(separators)
            .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
    try {
      return Json.mapper().writer(printer).writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
