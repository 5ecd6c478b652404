package dev.slipway.cli.importer.argocd;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.model.Json;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills an ApplicationSet's template. Of Go templates it knows look-ups, and a few functions. */
record ArgoTemplate(boolean goTemplate, Map<String, String> values) {
  private static final Pattern ACTION = Pattern.compile("(?s)\\{\\{(.*?)}}");
  private static final Pattern LOOKUP =
      Pattern.compile("\\.([\\w.]+)|index +\\.([\\w.]+) +\"?([^\" ]+)\"?");
  private static final String LABELS = "metadata.labels.";

  JsonNode fill(JsonNode template) {
    if (template.isObject()) {
      ObjectNode filled = Json.object();
      template.forEachEntry((key, value) -> filled.set(fill(key), fill(value)));
      return filled;
    }
    if (template.isArray()) {
      return Json.mapper()
          .createArrayNode()
          .addAll(template.valueStream().map(this::fill).toList());
    }
    return template.isTextual() ? TextNode.valueOf(fill(template.asText())) : template;
  }

  private String fill(String text) {
    return ACTION
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    goTemplate ? evaluate(found.group(1).strip()) : replace(found)));
  }

  /** Without Go templates, Argo CD leaves what it does not know as it is. */
  private String replace(MatchResult found) {
    String name = found.group(1).strip();
    String value = valueOf(name);
    if (value == null && name.matches("metadata\\..*|project")) {
      throw unknown(name);
    }
    return requireNonNullElse(value, found.group());
  }

  private String evaluate(String action) {
    String[] steps = action.split(" *\\| *", -1);
    Matcher lookup = LOOKUP.matcher(steps[0]);
    String value =
        lookup.matches()
            ? valueOf(
                lookup.group(1) != null ? lookup.group(1) : lookup.group(2) + "." + lookup.group(3))
            : null;
    if (value == null || (steps.length > 1 && value.contains("${cluster."))) {
      throw unknown(action);
    }
    for (int i = 1; i < steps.length; i++) {
      value =
          switch (steps[i]) {
            case "lower" -> value.toLowerCase(Locale.ROOT);
            case "upper" -> value.toUpperCase(Locale.ROOT);
            case "normalize" -> normalized(value);
            default -> throw unknown(action);
          };
    }
    return value;
  }

  private @Nullable String valueOf(String name) {
    return name.startsWith(LABELS) && values.containsValue(ArgoGenerators.SERVER)
        ? "${cluster.labels." + name.substring(LABELS.length()) + "}"
        : values.get(name);
  }

  static String normalized(String name) {
    return name.toLowerCase(Locale.ROOT)
        .replaceAll("[^-a-z0-9.]", "-")
        .replaceAll("^[-.]+|[-.]+$", "");
  }

  private static NotConvertible unknown(String action) {
    return notExpanded("{{" + action + "}} in its template is not converted");
  }

  static NotConvertible notExpanded(String why) {
    return new NotConvertible(
        why + ". Export its Applications with argocd appset generate, and import those.");
  }
}
