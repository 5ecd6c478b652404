package dev.slipway.cli.printer;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.jsonpath.JsonPathTemplate;
import dev.slipway.cli.terminal.Output;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;

/** The forms of output that programs read. */
public final class OutputFormat {
  public static final OutputFormat JSON =
      new OutputFormat(value -> indented(value) + "\n", value -> Json.text(value) + "\n", false);
  public static final OutputFormat YAML =
      new OutputFormat(YamlWriter::write, value -> "---\n" + YamlWriter.write(value), false);

  private final Function<JsonNode, String> whole;
  private final Function<JsonNode, String> next;
  private final boolean template;

  private OutputFormat(
      Function<JsonNode, String> whole, Function<JsonNode, String> next, boolean template) {
    this.whole = whole;
    this.next = next;
    this.template = template;
  }

  public static OutputFormat of(JsonPathTemplate template) {
    return new OutputFormat(template::apply, template::apply, true);
  }

  public boolean isTemplate() {
    return template;
  }

  public String write(JsonNode value) {
    return whole.apply(value);
  }

  public void print(Output out, JsonNode value) {
    out.text(write(value));
  }

  public void printList(Output out, List<JsonNode> items) {
    ObjectNode list = Json.object();
    list.putArray("items").addAll(items);
    print(out, list);
  }

  /** One of an endless series: a line of JSON, or a YAML document. */
  public void printNext(Output out, JsonNode value) {
    out.text(next.apply(value));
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
