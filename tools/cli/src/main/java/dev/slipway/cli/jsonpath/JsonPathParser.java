package dev.slipway.cli.jsonpath;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.slipway.cli.jsonpath.JsonPathTemplate.Piece;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** Reads a template by recursive descent. */
final class JsonPathParser {
  private static final Pattern TEXT = Pattern.compile("[^{]+");
  private static final Pattern END = Pattern.compile("\\{\\s*end\\s*}");
  private static final Pattern RANGE = Pattern.compile("range\\b");
  private static final Pattern FIELD = Pattern.compile("(?:\\\\.|[^\\s.,\\[\\]$@{}()!<>=\\\\])++");
  private static final Pattern QUOTED =
      Pattern.compile("\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'");
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(?:\\.\\d+)?");
  private static final Pattern BOOLEAN = Pattern.compile("(?:true|false)\\b");
  private static final Pattern SLICE =
      Pattern.compile("(-?\\d{1,9})?:(-?\\d{1,9})?(?::([1-9]\\d{0,8})?)?");
  private static final Pattern INDEX = Pattern.compile("-?\\d{1,9}");
  private static final Pattern OPERATOR = Pattern.compile("[=!<>]=|[<>]");

  private final String text;
  private int at;

  JsonPathParser(String text) {
    this.text = text;
  }

  List<Piece> template() {
    List<Piece> pieces = pieces();
    if (at < text.length()) {
      throw new IllegalArgumentException("an {end} has no {range}");
    }
    return pieces;
  }

  /** Up to the next {@code end}, or the end of the text. */
  private List<Piece> pieces() {
    List<Piece> pieces = new ArrayList<>();
    while (at < text.length() && !END.matcher(text).region(at, text.length()).lookingAt()) {
      pieces.add(
          take(TEXT).map(found -> JsonPathTemplate.literal(found.group())).orElseGet(this::action));
    }
    return pieces;
  }

  private Piece action() {
    expect("{");
    skipSpaces();
    boolean range = take(RANGE).isPresent();
    JsonPathStep path = path();
    expect("}");
    if (!range) {
      return JsonPathTemplate.values(path);
    }
    List<Piece> body = pieces();
    if (take(END).isEmpty()) {
      throw expected("{end}");
    }
    return JsonPathTemplate.range(path, body);
  }

  private JsonPathStep path() {
    JsonPathStep path = values -> values;
    for (Optional<JsonPathStep> next = step(); next.isPresent(); next = step()) {
      path = path.then(next.get());
    }
    return path;
  }

  private Optional<JsonPathStep> step() {
    skipSpaces();
    // Both mean the current value, as in kubectl: inside a range, $ is not the root.
    if (take("@") || take("$")) {
      return Optional.of(values -> values);
    }
    if (take("..")) {
      JsonPathStep descent = JsonPathStep.descent();
      return Optional.of(
          take(FIELD).map(name -> descent.then(field(name.group()))).orElse(descent));
    }
    if (take(".")) {
      return Optional.of(field(take(FIELD).map(MatchResult::group).orElse("")));
    }
    if (take("[")) {
      JsonPathStep inside = take("?(") ? filter() : subscripts();
      expect("]");
      return Optional.of(inside);
    }
    return constant().map(JsonPathStep::constant);
  }

  private Optional<JsonNode> constant() {
    return take(QUOTED)
        .<JsonNode>map(found -> TextNode.valueOf(StringEscapeUtils.unescapeJava(unquoted(found))))
        .or(() -> take(NUMBER).map(found -> DecimalNode.valueOf(new BigDecimal(found.group()))))
        .or(() -> take(BOOLEAN).map(found -> BooleanNode.valueOf(found.group().equals("true"))));
  }

  private JsonPathStep filter() {
    JsonPathStep left = path();
    JsonPathStep filter =
        take(OPERATOR)
            .map(operator -> JsonPathStep.comparing(left, order(operator.group()), path()))
            .orElseGet(() -> JsonPathStep.having(left));
    if (!take(")")) {
      throw expected("==, !=, <, <=, >, >= or the filter's )");
    }
    return filter;
  }

  private static IntPredicate order(String operator) {
    return switch (operator) {
      case "==" -> sign -> sign == 0;
      case "!=" -> sign -> sign != 0;
      case "<" -> sign -> sign < 0;
      case "<=" -> sign -> sign <= 0;
      case ">" -> sign -> sign > 0;
      default -> sign -> sign >= 0;
    };
  }

  private JsonPathStep subscripts() {
    List<JsonPathStep> choices = new ArrayList<>();
    do {
      skipSpaces();
      choices.add(subscript());
      skipSpaces();
    } while (take(","));
    return JsonPathStep.union(choices);
  }

  private JsonPathStep subscript() {
    if (take("*")) {
      return JsonPathStep.slice(0, null, 1);
    }
    return take(QUOTED)
        .map(key -> key(unquoted(key)))
        .or(() -> take(SLICE).map(JsonPathParser::slice))
        .or(() -> take(INDEX).map(index -> JsonPathStep.index(Integer.parseInt(index.group()))))
        .or(() -> Optional.of(JsonPathStep.index(0)).filter(first -> text.startsWith("]", at)))
        .orElseThrow(() -> expected("an index, a slice, * or a quoted key"));
  }

  /** kubectl reads a dot in a quoted key as a step, so that goes too if no key has the dot. */
  private static JsonPathStep key(String quoted) {
    JsonPathStep whole = field(quoted);
    JsonPathStep dotted =
        Stream.of(quoted.split("(?<!\\\\)\\.", -1))
            .map(JsonPathParser::field)
            .reduce(JsonPathStep::then)
            .orElse(whole);
    return values -> whole.select(values).isEmpty() ? dotted.select(values) : whole.select(values);
  }

  private static JsonPathStep slice(MatchResult slice) {
    return JsonPathStep.slice(
        Integer.parseInt(requireNonNullElse(slice.group(1), "0")),
        slice.group(2) == null ? null : Integer.valueOf(slice.group(2)),
        Integer.parseInt(requireNonNullElse(slice.group(3), "1")));
  }

  private static JsonPathStep field(String escaped) {
    return escaped.equals("*")
        ? JsonPathStep.wildcard()
        : JsonPathStep.field(escaped.replace("\\", ""));
  }

  private static String unquoted(MatchResult quoted) {
    return quoted.group().substring(1, quoted.group().length() - 1);
  }

  private Optional<MatchResult> take(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(at, text.length());
    if (!matcher.lookingAt()) {
      return Optional.empty();
    }
    at = matcher.end();
    return Optional.of(matcher.toMatchResult());
  }

  private boolean take(String token) {
    boolean found = text.startsWith(token, at);
    at += found ? token.length() : 0;
    return found;
  }

  private void expect(String token) {
    if (!take(token)) {
      throw expected(token);
    }
  }

  private void skipSpaces() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private IllegalArgumentException expected(String what) {
    return new IllegalArgumentException(
        "expected " + what + (at < text.length() ? " at character " + (at + 1) : " at the end"));
  }
}
