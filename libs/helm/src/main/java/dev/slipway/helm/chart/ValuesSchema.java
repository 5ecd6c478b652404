package dev.slipway.helm.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Json;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Refuses a {@code values.schema.json} with outside references. Helm would read any file or URL
 * that it names, with Slipway's access.
 */
final class ValuesSchema {
  private static final Set<String> REFERENCES = Set.of("$ref", "$dynamicRef", "$recursiveRef");
  private static final Pattern BUILT_IN =
      Pattern.compile(
          "https?://json-schema\\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?");

  private ValuesSchema() {}

  /**
   * @throws IllegalArgumentException if the schema refers to anything but its own parts
   */
  static void requireSelfContained(String file, byte[] content) {
    JsonNode schema;
    try {
      schema = Json.read(new String(content, UTF_8).replaceFirst("^\uFEFF", ""), JsonNode.class);
    } catch (IllegalArgumentException notJson) {
      throw new IllegalArgumentException("the chart's " + file + " is not JSON");
    }
    check(file, schema);
  }

  private static void check(String file, JsonNode node) {
    node.forEachEntry(
        (key, value) -> {
          String target = value.asText();
          boolean outside =
              REFERENCES.contains(key)
                  ? !target.startsWith("#") && !target.startsWith("urn:")
                  : key.equals("$schema") && !BUILT_IN.matcher(target).matches();
          if (value.isTextual() && outside) {
            throw new IllegalArgumentException(
                "the chart's %s refers outside itself, to %s"
                    .formatted(file, Excerpts.text(target.replaceFirst("//[^/]*@", "//"), 200)));
          }
        });
    node.forEach(child -> check(file, child));
  }
}
