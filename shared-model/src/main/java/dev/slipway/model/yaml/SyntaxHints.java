package dev.slipway.model.yaml;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Common causes of a syntax error, of which the parser can name only the effect. */
final class SyntaxHints {
  /** The parser may stumble a few lines after the cause. */
  private static final int LINES_LOOKED_AT = 3;

  private record Hint(Pattern line, String explanation) {
    Hint(String line, String explanation) {
      this(Pattern.compile(line), explanation);
    }
  }

  private static final List<Hint> HINTS =
      List.of(
          new Hint("^```", "is a Markdown code fence; remove it"),
          new Hint("^(<{7}|={7}|>{7})( |$)", "marks a merge conflict; resolve it"),
          new Hint("^ *\t\\s*[^\\s#\"{}\\[\\]]", "is indented with a tab; use spaces"),
          new Hint("^[- ]*+([^\\s\"':]+:)?\\u00a0", "has a no-break space; type a plain one"),
          new Hint("^\\s*//", "is a // comment, which neither YAML nor JSON has"));

  private SyntaxHints() {}

  static Optional<String> near(int line, String text) {
    int first = Math.max(1, line - LINES_LOOKED_AT + 1);
    List<String> lines = text.lines().limit(line).skip(first - 1L).toList();
    for (int i = lines.size() - 1; i >= 0; i--) {
      for (Hint hint : HINTS) {
        if (hint.line().matcher(lines.get(i)).find()) {
          return Optional.of("line " + (first + i) + " " + hint.explanation());
        }
      }
    }
    // A remark above the first document is taken for text, which may run on for many lines.
    return first > 1 ? near(1, text) : Optional.empty();
  }
}
