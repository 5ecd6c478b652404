package dev.slipway.model.kinds.promotion;

import static dev.slipway.model.kinds.promotion.QueryTemplate.MATCHERS;
import static dev.slipway.model.kinds.promotion.QueryTemplate.METRIC;
import static dev.slipway.model.kinds.promotion.QueryTemplate.QUOTED;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * What selects series in a query, such as {@code up{job="web"}}.
 *
 * @param metric empty if only the matchers name it
 */
public record SeriesSelector(String text, String metric, List<Matcher> matchers) {
  /**
   * A condition on one label.
   *
   * @param value as it stands between the quotes
   */
  public record Matcher(String text, String label, String operator, String value) {}

  private static final String LABEL_LIST =
      "(?i:by|without|on|ignoring|group_left|group_right)\\s*+\\([^)]*+\\)";
  private static final String CALL = METRIC + "(?=\\s*+(?:\\(|(?i:by|without)\\s*+\\())";
  private static final String NO_SELECTOR =
      String.join("|", QUOTED, "#.*+", "\\[[^\\]]*+]", "\\d[\\w.]*+", LABEL_LIST, CALL);
  private static final Pattern TOKEN =
      Pattern.compile(
          NO_SELECTOR + "|(" + METRIC + ")(?:\\s*+(" + MATCHERS + "))?|(" + MATCHERS + ")");
  private static final Pattern MATCHER =
      Pattern.compile("(\\w++)\\s*+(=~|!~|!=|=)\\s*+(" + QUOTED + ")|" + QUOTED);
  private static final Set<String> KEYWORDS =
      Set.of(
          "and",
          "or",
          "unless",
          "atan2",
          "bool",
          "offset",
          "group_left",
          "group_right",
          "inf",
          "nan");

  /** Those of a query, in their order. No variable may stand outside quotes or brackets. */
  public static List<SeriesSelector> in(String query) {
    return TOKEN
        .matcher(query)
        .results()
        .filter(token -> token.group(1) != null || token.group(3) != null)
        .map(SeriesSelector::of)
        .filter(selector -> !selector.text.isEmpty())
        .toList();
  }

  private static SeriesSelector of(MatchResult token) {
    String word = requireNonNullElse(token.group(1), "");
    String conditions = requireNonNullElse(token.group(2), requireNonNullElse(token.group(3), ""));
    boolean keyword = KEYWORDS.contains(word.toLowerCase(Locale.ROOT));
    return new SeriesSelector(
        keyword ? conditions : token.group(),
        keyword ? "" : word,
        MATCHER
            .matcher(conditions)
            .results()
            .filter(found -> found.group(1) != null)
            .map(
                found ->
                    new Matcher(
                        found.group(),
                        found.group(1),
                        found.group(2),
                        found.group(3).substring(1, found.group(3).length() - 1)))
            .toList());
  }
}
