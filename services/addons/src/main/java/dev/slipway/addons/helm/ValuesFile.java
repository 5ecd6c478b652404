package dev.slipway.addons.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes values as JSON that Helm's YAML parser reads back unchanged. */
final class ValuesFile {
  // JSON allows these in a string. YAML refuses them, or takes them for line breaks.
  private static final Pattern NOT_PLAIN_IN_YAML =
      Pattern.compile("[\\x7f-\\x9f\\u2028\\u2029\\ufeff\\ufffe\\uffff]");

  private ValuesFile() {}

  static byte[] of(ObjectNode values) {
    return NOT_PLAIN_IN_YAML
        .matcher(Json.text(values))
        .replaceAll(
            found ->
                Matcher.quoteReplacement(String.format("\\u%04x", (int) found.group().charAt(0))))
        .getBytes(UTF_8);
  }
}
