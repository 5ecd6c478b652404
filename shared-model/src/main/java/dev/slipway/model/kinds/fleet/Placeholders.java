package dev.slipway.model.kinds.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills a Fleet's placeholders for one cluster. They stand in parsed values, so no value can add a
 * key or end a string. Any other variable, such as a shell's, stays text.
 *
 * @param values the Fleet's, with the cluster's own laid over them
 */
public record Placeholders(String cluster, Map<String, String> labels, JsonNode values) {
  /** Wider than what is valid, so that a near miss is refused and not passed on as text. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(\\$?)\\$\\{(\\s*+\\.?(?i:clusters?|values?)\\.[^}]*+)}");

  private static final Pattern VALID =
      Pattern.compile("cluster\\.name|cluster\\.labels\\.[\\w./-]+|values\\.[\\w./-]+");
  private static final String LABELS = "cluster.labels.";
  private static final String VALUES = "values.";

  /** Maps are merged. Any other value of the cluster replaces the Fleet's, and null removes it. */
  public static JsonNode merged(JsonNode fleet, JsonNode own) {
    if (!fleet.isObject() || !own.isObject()) {
      return own;
    }
    ObjectNode both = Json.object().setAll((ObjectNode) fleet);
    own.forEachEntry((key, value) -> both.set(key, merged(fleet.path(key), value)));
    return both;
  }

  public static boolean anyIn(JsonNode value) {
    return value.isTextual()
        && PLACEHOLDER
            .matcher(value.asText())
            .results()
            .anyMatch(found -> found.group(1).isEmpty());
  }

  public static void check(JsonNode template, Field field) {
    if (template.isArray()) {
      field.each(template.valueStream().toList(), Placeholders::check);
    }
    template.forEachEntry(
        (key, value) -> {
          field
              .at(key)
              .require(
                  !anyIn(TextNode.valueOf(key)), "is a key, and only values take placeholders");
          check(value, field.at(key));
        });
    field.require(
        PLACEHOLDER
            .matcher(template.asText())
            .results()
            .allMatch(
                found -> !found.group(1).isEmpty() || VALID.matcher(found.group(2)).matches()),
        "has an unknown placeholder; there are ${cluster.name}, ${cluster.labels.KEY} and ${values.PATH}");
  }

  /** A copy with its placeholders filled. Each one without a value is a fault of its field. */
  public JsonNode fill(JsonNode template, Field field) {
    if (template.isObject()) {
      ObjectNode filled = Json.object();
      template.forEachEntry((key, value) -> filled.set(key, fill(value, field.at(key))));
      return filled;
    }
    if (template.isArray()) {
      ArrayNode filled = Json.mapper().createArrayNode();
      template.forEach(item -> filled.add(fill(item, field.at(filled.size()))));
      return filled;
    }
    if (!template.isTextual() || !template.asText().contains("${")) {
      return template;
    }
    Matcher whole = PLACEHOLDER.matcher(template.asText());
    if (whole.matches() && whole.group(1).isEmpty()) {
      return valueOf(whole.group(2), field);
    }
    return TextNode.valueOf(
        whole.replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1).isEmpty()
                        ? textOf(found.group(2), field)
                        : found.group().substring(1))));
  }

  private String textOf(String name, Field field) {
    JsonNode value = valueOf(name, field);
    field.require(
        !value.isContainerNode(),
        "has ${" + name + "} within text, and that is a list or a mapping");
    return value.asText();
  }

  private JsonNode valueOf(String name, Field field) {
    JsonNode value;
    if (name.startsWith(VALUES)) {
      value = values;
      for (String key : name.substring(VALUES.length()).split("\\.", -1)) {
        value = value.path(key);
      }
    } else {
      String text = name.startsWith(LABELS) ? labels.get(name.substring(LABELS.length())) : cluster;
      value = text == null ? NullNode.getInstance() : TextNode.valueOf(text);
    }
    field.require(
        !value.isMissingNode() && !value.isNull(), "needs ${" + name + "}, which has no value");
    return value.isMissingNode() ? NullNode.getInstance() : value.deepCopy();
  }
}
