package dev.slipway.model.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What an unquoted scalar means to kubectl: YAML 1.1, except that dates and {@code 1:30} stay text.
 */
final class Scalars {
  private static final Set<String> TRUE =
      Set.of("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON");
  private static final Set<String> FALSE =
      Set.of("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF");
  private static final Set<String> NULL = Set.of("", "~", "null", "Null", "NULL");
  private static final Pattern NOT_FINITE =
      Pattern.compile("[-+]?\\.(inf|Inf|INF)|\\.(nan|NaN|NAN)");
  private static final Pattern INTEGER =
      Pattern.compile("([-+]?)(?:0[xX]([0-9a-fA-F]+)|0[oO]?([0-7]+)|0[bB]([01]+)|(0|[1-9][0-9]*))");
  private static final List<Integer> RADIX_OF_GROUP = List.of(16, 8, 2, 10);
  private static final Pattern FLOAT =
      Pattern.compile("[-+]?(\\.[0-9]+|[0-9]+(\\.[0-9]*)?)([eE][-+]?[0-9]+)?");
  private static final int LONGEST_NUMBER = 400;

  private Scalars() {}

  static boolean isNotFinite(String text) {
    return text.length() <= 5 && text.indexOf('.') >= 0 && NOT_FINITE.matcher(text).matches();
  }

  static JsonNode resolve(String text) {
    if (NULL.contains(text)) {
      return NullNode.instance;
    }
    if (TRUE.contains(text) || FALSE.contains(text)) {
      return BooleanNode.valueOf(TRUE.contains(text));
    }
    if ("+-.0123456789".indexOf(text.charAt(0)) < 0 || text.length() > LONGEST_NUMBER) {
      return TextNode.valueOf(text);
    }
    String digits = text.replace("_", "");
    return integer(digits).or(() -> decimal(digits)).orElseGet(() -> TextNode.valueOf(text));
  }

  private static Optional<JsonNode> integer(String digits) {
    Matcher parts = INTEGER.matcher(digits);
    if (parts.matches()) {
      for (int i = 0; i < RADIX_OF_GROUP.size(); i++) {
        if (parts.group(i + 2) != null) {
          BigInteger value =
              new BigInteger(parts.group(1) + parts.group(i + 2), RADIX_OF_GROUP.get(i));
          return value.bitLength() <= Long.SIZE ? Optional.of(narrowest(value)) : Optional.empty();
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<JsonNode> decimal(String digits) {
    if (!FLOAT.matcher(digits).matches()) {
      return Optional.empty();
    }
    double value = Double.parseDouble(digits);
    if (Double.isInfinite(value)) {
      return Optional.empty();
    }
    // kubectl sends 1.0 as 1, so a whole number is an integer however it was written.
    boolean whole = value == Math.rint(value) && Math.abs(value) < 1e21;
    return Optional.of(
        whole
            ? narrowest(BigDecimal.valueOf(value).toBigInteger())
            : JsonNodeFactory.instance.numberNode(value));
  }

  // The same widths that Jackson picks, so that trees from either source compare equal.
  private static JsonNode narrowest(BigInteger value) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (value.bitLength() < Integer.SIZE) {
      return nodes.numberNode(value.intValue());
    }
    return value.bitLength() < Long.SIZE
        ? nodes.numberNode(value.longValue())
        : nodes.numberNode(value);
  }
}
