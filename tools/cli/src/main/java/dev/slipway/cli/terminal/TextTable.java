package dev.slipway.cli.terminal;

import java.util.ArrayList;
import java.util.List;

/** Aligns rows in columns. A column only ever widens, so later rows line up with earlier ones. */
public final class TextTable {
  private static final int GAP = 2;

  private final List<Integer> widths = new ArrayList<>();

  public static List<String> of(List<List<String>> rows) {
    return new TextTable().lines(rows);
  }

  public List<String> lines(List<List<String>> rows) {
    List<List<String>> printable =
        rows.stream().map(row -> row.stream().map(Printable::line).toList()).toList();
    printable.forEach(this::widen);
    return printable.stream().map(this::line).toList();
  }

  private void widen(List<String> row) {
    for (int i = 0; i < row.size(); i++) {
      if (i == widths.size()) {
        widths.add(0);
      }
      widths.set(i, Math.max(widths.get(i), width(row.get(i))));
    }
  }

  private String line(List<String> row) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < row.size() - 1; i++) {
      line.append(row.get(i)).append(" ".repeat(widths.get(i) - width(row.get(i)) + GAP));
    }
    return line.append(row.get(row.size() - 1)).toString().stripTrailing();
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
