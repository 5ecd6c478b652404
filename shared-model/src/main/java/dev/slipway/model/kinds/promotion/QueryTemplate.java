package dev.slipway.model.kinds.promotion;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.slipway.model.Field;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PromQL with variables, such as {@code ${pods}}. */
public final class QueryTemplate {
  public static final String WINDOW = "window";
  public static final List<String> VARIABLES =
      List.of("cluster", "namespace", "name", "track", "pods", "nodes", "clusters", WINDOW);

  private static final int LONGEST = 4000;
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}]*+)}");
  static final String QUOTED = "\"(?:[^\"\\\\]|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)*+'|`[^`]*+`";
  static final String METRIC = "[a-zA-Z_:][\\w:]*+";
  static final String MATCHERS = "\\{(?:" + QUOTED + "|[^{}\"'`])*+}";
  private static final Pattern FIXED_RANGE = Pattern.compile("\\[\\s*+\\d");
  private static final Pattern STRING = Pattern.compile(QUOTED);
  private static final Pattern SELECTOR =
      Pattern.compile("(?:" + METRIC + "\\s*+)?" + MATCHERS + "|" + METRIC);

  private QueryTemplate() {}

  /** The variables that a template uses. */
  public static Set<String> variables(String template) {
    return VARIABLE
        .matcher(template)
        .results()
        .map(use -> use.group(1))
        .filter(VARIABLES::contains)
        .collect(toSet());
  }

  /** Fills in a value for each variable. A value cannot leave the string that it stands in. */
  public static String expand(String template, Map<String, String> values) {
    StringBuilder query = new StringBuilder();
    Matcher string = STRING.matcher(template);
    int done = 0;
    while (string.find()) {
      query.append(fill(template.substring(done, string.start()), values, '"'));
      query.append(fill(string.group(), values, string.group().charAt(0)));
      done = string.end();
    }
    return query.append(fill(template.substring(done), values, '"')).toString().strip();
  }

  /** A regular expression, in RE2's syntax, that matches just this text. */
  public static String literal(String text) {
    return text.replaceAll("[\\\\.+*?()|\\[\\]{}^$]", "\\\\$0");
  }

  /** The selectors of a finished query. */
  public static List<String> selectors(String query) {
    return SELECTOR.matcher(query).matches()
        ? List.of(query)
        : SeriesSelector.in(query).stream().map(SeriesSelector::text).distinct().toList();
  }

  public static void check(String template, Field field) {
    if (template.isBlank() || template.length() > LONGEST) {
      field.reject("must be 1 to " + LONGEST + " characters");
      return;
    }
    // ${1} is a group in label_replace.
    field.require(
        VARIABLE
            .matcher(template)
            .results()
            .map(use -> use.group(1))
            .allMatch(name -> VARIABLES.contains(name) || name.matches("\\d+")),
        "uses an unknown variable; there are "
            + VARIABLES.stream().map(name -> "${" + name + "}").collect(joining(", ")));
    field.require(
        Set.of(WINDOW).containsAll(variables(STRING.matcher(template).replaceAll(""))),
        "may use a variable other than ${window} only inside quotes");
  }

  public static void checkMeasure(String template, Field field) {
    check(template, field);
    field.require(
        template.length() > LONGEST
            || !FIXED_RANGE.matcher(STRING.matcher(template).replaceAll("")).find(),
        "must write each range as [${window}]; a fixed one could reach back before the step");
  }

  static void checkSelector(String template, Field field) {
    check(template, field);
    field.require(
        template.length() > LONGEST || SELECTOR.matcher(template.strip()).matches(),
        "must select raw counters, as http_requests_total{pod=~\"${pods}\"} does, with no function or range");
  }

  private static String fill(String text, Map<String, String> values, char quote) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            use -> {
              String value = values.get(use.group(1));
              return Matcher.quoteReplacement(value == null ? use.group() : escape(value, quote));
            });
  }

  private static String escape(String value, char quote) {
    // A raw string has no escapes, and no name holds a backtick.
    return quote == '`'
        ? value.replace("`", "")
        : value
            .replace("\\", "\\\\")
            .replace(String.valueOf(quote), "\\" + quote)
            .replace("\n", "\\n");
  }
}
