package dev.slipway.reference;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds a generated page. Text is plain, except that backticks mark code. */
final class MarkdownWriter {
  private static final Pattern CODE_OR_MARKUP =
      Pattern.compile("(`[^`]+`)|[\\\\*<\\[~$]|\\b_|_\\b");

  private final List<String> blocks =
      new ArrayList<>(List.of("> Generated from the code by `make reference`. Do not edit."));

  static String code(Object text) {
    return "`" + text + "`";
  }

  void heading(int level, String title) {
    blocks.add("#".repeat(level) + " " + title);
  }

  void paragraph(String text) {
    if (!text.isBlank()) {
      blocks.add(escaped(text));
    }
  }

  void codeBlock(String language, String text) {
    blocks.add("```" + language + "\n" + text + "\n```");
  }

  /** Leaves out a column with nothing in it, and a table with no rows. */
  void table(List<String> titles, List<List<String>> rows) {
    if (rows.isEmpty()) {
      return;
    }
    List<Integer> columns =
        Stream.iterate(0, column -> column + 1)
            .limit(titles.size())
            .filter(column -> rows.stream().anyMatch(row -> !row.get(column).isEmpty()))
            .toList();
    blocks.add(
        Stream.concat(
                Stream.of(titles, titles.stream().map(title -> "---").toList()), rows.stream())
            .map(
                row ->
                    columns.stream()
                        .map(row::get)
                        .map(MarkdownWriter::cell)
                        .collect(joining(" | ", "| ", " |")))
            .collect(joining("\n")));
  }

  String text() {
    return String.join("\n\n", blocks) + "\n";
  }

  private static String cell(String text) {
    return escaped(text).replace("|", "\\|");
  }

  private static String escaped(String text) {
    return CODE_OR_MARKUP
        .matcher(text.strip().replaceAll("\\s+", " "))
        .replaceAll(found -> found.group(1) == null ? "\\\\$0" : "$0");
  }
}
