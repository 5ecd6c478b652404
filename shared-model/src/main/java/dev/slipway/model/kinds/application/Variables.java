package dev.slipway.model.kinds.application;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.InputLimits;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.model.yaml.YamlWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Expands variables by the rules of Flux's post-build substitution, in its strict mode. It is not
 * thread-safe, and its messages quote no value.
 */
public final class Variables {
  private static final String OPT_OUT = "kustomize.toolkit.fluxcd.io/substitute";
  private static final int MOST_ADDED = 8 << 20;
  private static final int DEEPEST = 20;
  private static final Pattern HEAD =
      Pattern.compile("(#?)([\\p{L}\\p{Nd}_]++)(:[-=?+]?|=|,,?|\\^\\^?|/[/#%]?|##?|%%?|(?=}))");
  private static final Pattern GLOB_PART = Pattern.compile("(?s)\\[[^\\]]+]|\\\\?.");

  private final Map<String, String> plain;
  private final Map<String, String> secret;
  private final Set<String> revealed = new HashSet<>();
  private String text = "";
  private int at;
  private int secretUses;

  /** A plain variable wins over a secret one. */
  public Variables(Map<String, String> plain, Map<String, String> secret) {
    this.plain = plain;
    this.secret = secret;
  }

  /** Whether an object asks to be left as it is. */
  public static boolean isDisabledFor(JsonNode object) {
    return Stream.of("labels", "annotations")
        .anyMatch(
            map -> object.path("metadata").path(map).path(OPT_OUT).asText().equals("disabled"));
  }

  /** The texts that were made from secret variables so far. */
  public Set<String> revealed() {
    return revealed;
  }

  /** How often a secret variable was used so far. */
  public int secretUses() {
    return secretUses;
  }

  /** Expands a chart's values as YAML, so that {@code ${PORT}} can become a number. */
  public ObjectNode expand(ObjectNode values) {
    try {
      List<Document> read = Documents.read(expand(YamlWriter.write(values)));
      if (read.size() == 1 && read.get(0).content() instanceof ObjectNode expanded) {
        return expanded;
      }
    } catch (UnreadableText e) {
      // Its message could quote a value.
    }
    throw new IllegalArgumentException("a variable's value makes the values invalid YAML");
  }

  /**
   * Expands a text.
   *
   * @throws IllegalArgumentException naming the variable that is missing or badly written
   */
  public String expand(String template) {
    text = template;
    at = 0;
    return until("", "$", 0);
  }

  /** Reads up to one of {@code ends}. A character of {@code escapes} hides the one after it. */
  private String until(String ends, String escapes, int depth) {
    StringBuilder out = new StringBuilder();
    while (at < text.length() && ends.indexOf(text.charAt(at)) < 0) {
      if (text.startsWith("${", at)) {
        out.append(variable(depth));
        requireRoom(out.length());
        continue;
      }
      if ((escapes.contains("$") && text.startsWith("$$", at))
          || (escapes.contains("\\")
              && (text.startsWith("\\/", at) || text.startsWith("\\\\", at)))) {
        at++;
      }
      out.append(text.charAt(at++));
    }
    return out.toString();
  }

  private String variable(int depth) {
    Matcher head = HEAD.matcher(text).region(at + 2, text.length());
    if (!head.lookingAt() || depth > DEEPEST) {
      throw malformed(at);
    }
    int start = at;
    int usesBefore = secretUses;
    at = head.end();
    String name = head.group(2);
    String operator = head.group(1).isEmpty() ? head.group(3) : "length" + head.group(3);
    boolean replaces = operator.startsWith("/");
    String escapes = replaces ? "$\\" : "";
    String first = until(replaces ? "/" : operator.equals(":") ? ":}" : "}", escapes, depth + 1);
    String second = "";
    if (at < text.length() && text.charAt(at) != '}') {
      at++;
      second = until("}", escapes, depth + 1);
    }
    if (at++ >= text.length()
        || operator.matches("length.+")
        || (operator.matches("[,^]+") && !first.isEmpty())) {
      throw malformed(start);
    }
    String value = valueOf(name);
    if (value == null && !operator.matches(":?=|:[-?+]")) {
      throw new IllegalArgumentException(
          "the variable %s has no value. Give it one, or write $${%s} to keep the text"
              .formatted(name, name));
    }
    String result = apply(operator, requireNonNullElse(value, "").replace("\n", ""), first, second);
    if (secretUses > usesBefore) {
      revealed.add(result);
    }
    return result;
  }

  private @Nullable String valueOf(String name) {
    if (!plain.containsKey(name) && secret.containsKey(name)) {
      secretUses++;
      return secret.get(name);
    }
    return plain.get(name);
  }

  private String apply(String operator, String value, String first, String second) {
    int initial = value.isEmpty() ? 0 : value.offsetByCodePoints(0, 1);
    int found = value.indexOf(first);
    return switch (operator) {
      case "" -> value;
      case "length" -> String.valueOf(value.getBytes(UTF_8).length);
      case "^^" -> value.toUpperCase(Locale.ROOT);
      case ",," -> value.toLowerCase(Locale.ROOT);
      case "^" -> value.substring(0, initial).toUpperCase(Locale.ROOT) + value.substring(initial);
      case "," -> value.substring(0, initial).toLowerCase(Locale.ROOT) + value.substring(initial);
      case ":" -> substring(value, first, second);
      case "/" ->
          found < 0
              ? value
              : value.substring(0, found) + second + value.substring(found + first.length());
      case "//" -> {
        requireRoom((value.length() / Math.max(1L, first.length())) * second.length());
        yield value.replace(first, second);
      }
      // Flux leaves the value as it is if these two have no replacement.
      case "/#" ->
          found == 0 && !second.isEmpty() ? second + value.substring(first.length()) : value;
      case "/%" ->
          value.endsWith(first) && !second.isEmpty()
              ? value.substring(0, value.length() - first.length()) + second
              : value;
      case "#", "##" -> value.substring(matched(value, first, false, operator.length() == 2));
      case "%", "%%" ->
          value.substring(0, value.length() - matched(value, first, true, operator.length() == 2));
      default -> value.isEmpty() ? first : value;
    };
  }

  private static String substring(String value, String offset, String length) {
    if (!offset.matches("[-+]?\\d{1,9}") || !length.matches("(\\+?\\d{1,9})?")) {
      return value;
    }
    int given = Integer.parseInt(offset);
    int from = Math.min(given < 0 ? Math.max(0, value.length() + given) : given, value.length());
    int to = length.isEmpty() ? value.length() : from + Integer.parseInt(length);
    return value.substring(from, Math.min(to, value.length()));
  }

  /** How many characters a glob matches at one end of a value. It never backtracks. */
  private int matched(String value, String glob, boolean fromEnd, boolean longest) {
    requireRoom((long) value.length() * glob.length());
    List<String> parts =
        new ArrayList<>(GLOB_PART.matcher(glob).results().map(MatchResult::group).toList());
    if (fromEnd) {
      Collections.reverse(parts);
    }
    BitSet lengths = new BitSet();
    lengths.set(0);
    for (String part : parts) {
      BitSet next = new BitSet();
      if (part.equals("*") && !lengths.isEmpty()) {
        next.set(lengths.nextSetBit(0), value.length() + 1);
      }
      lengths.stream()
          .filter(n -> n < value.length())
          .filter(n -> fits(part, value.charAt(fromEnd ? value.length() - 1 - n : n)))
          .forEach(n -> next.set(n + 1));
      lengths = next;
    }
    return Math.max(0, longest ? lengths.length() - 1 : lengths.nextSetBit(1));
  }

  private static boolean fits(String part, char character) {
    if (part.length() < 3) {
      return part.equals("?") || part.charAt(part.length() - 1) == character;
    }
    boolean negated = part.charAt(1) == '^';
    for (int i = negated ? 2 : 1; i < part.length() - 1; i++) {
      char low = part.charAt(i);
      i += part.charAt(i + 1) == '-' && i + 3 < part.length() ? 2 : 0;
      if (low <= character && character <= part.charAt(i)) {
        return !negated;
      }
    }
    return negated;
  }

  private void requireRoom(long size) {
    if (size > (long) text.length() + MOST_ADDED) {
      throw new IllegalArgumentException(
          "its variables add more than " + InputLimits.size(MOST_ADDED));
    }
  }

  // Only the name is shown, since the text around it may be a Secret's.
  private IllegalArgumentException malformed(int start) {
    Matcher name = Pattern.compile("\\$\\{\\w{0,60}").matcher(text).region(start, text.length());
    return new IllegalArgumentException(
        "%s… is no variable that can be expanded. Write $${ to keep the text"
            .formatted(name.lookingAt() ? name.group() : "${"));
  }
}
