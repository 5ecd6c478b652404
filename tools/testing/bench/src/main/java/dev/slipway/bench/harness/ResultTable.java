package dev.slipway.bench.harness;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What a benchmark measured, as the Markdown that docs/reference/performance.md holds. */
public final class ResultTable {
  private final List<String> rows = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** Adds a measure that has a target. */
  public void row(String measure, String ours, String baseline, String target, boolean met) {
    add(measure, ours, baseline, target, met ? "met" : "**missed**");
  }

  /** Adds a measure that has no target. */
  public void row(String measure, String ours, String baseline) {
    add(measure, ours, baseline, "", "");
  }

  /** Adds a sentence below the table, such as how the JVM was warmed up. */
  public void note(String sentence) {
    notes.add(sentence);
  }

  /** A time with three significant digits, in the unit that suits it. */
  public static String time(Duration time) {
    double millis = time.toNanos() / 1e6;
    return millis < 1000 ? rounded(millis) + " ms" : rounded(millis / 1000) + " s";
  }

  /** The first divided by the second. */
  public static double ratio(Duration first, Duration second) {
    return (double) first.toNanos() / second.toNanos();
  }

  /** A number with three significant digits. */
  public static String rounded(double number) {
    return BigDecimal.valueOf(number).round(new MathContext(3)).toPlainString();
  }

  /** The sample that this percentage of the samples does not exceed. */
  public static <T extends Comparable<T>> T percentile(List<T> samples, int percent) {
    int rank = (int) Math.ceil(samples.size() * percent / 100.0);
    return samples.stream().sorted().toList().get(Math.max(rank, 1) - 1);
  }

  public String markdown() {
    return "| Measure | Slipway | Baseline | Target | Result |\n| --- | --- | --- | --- | --- |\n"
        + rows.stream().map(row -> row + "\n").collect(joining())
        + notes.stream().map(note -> "\n" + note + "\n").collect(joining());
  }

  private void add(String... cells) {
    String row = "| " + String.join(" | ", cells) + " |";
    rows.add(row);
    // Print each row at once, so that a long run shows progress.
    System.err.println(row);
  }
}
