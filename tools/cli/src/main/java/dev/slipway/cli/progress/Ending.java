package dev.slipway.cli.progress;

import dev.slipway.cli.show.Obstacle;
import dev.slipway.cli.show.Words;
import dev.slipway.model.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a wait ended.
 *
 * @param outage why the gateway was not being heard at the end, if it was not
 */
public record Ending(List<Row> rows, Duration timeout, @Nullable String outage) {
  public boolean succeeded() {
    return rows.stream().allMatch(Row::reached);
  }

  /** For a wait that did not succeed: what failed, or else what is still waiting and why. */
  public List<String> report(Instant now) {
    List<Row> failed = rows.stream().filter(Row::failed).toList();
    if (!failed.isEmpty()) {
      return failed.stream()
          .map(row -> "slipway: " + row.name() + ": " + row.standing().text())
          .toList();
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        "slipway: timed out after %s, still waiting for %s:"
            .formatted(
                Durations.format(timeout),
                Words.count(rows.stream().filter(row -> !row.reached()).count(), "resource")));
    for (Row row : rows) {
      if (row.standing() instanceof Standing.Waiting waiting) {
        lines.addAll(explain(row, waiting.obstacle(), now));
      }
    }
    if (outage != null) {
      lines.add("This may be out of date: " + outage);
    }
    return lines;
  }

  private static List<String> explain(Row row, Obstacle obstacle, Instant now) {
    List<String> lines = new ArrayList<>();
    String phase = row.phase().isEmpty() ? "" : " (" + row.phase() + ")";
    lines.add("  " + row.name() + phase + ": " + obstacle.what());
    Instant since = obstacle.since();
    if (since != null) {
      lines.add("    Since: " + Words.moment(since, now));
    }
    if (obstacle.advice() != null) {
      lines.add("    Advice: " + obstacle.advice());
    }
    return lines;
  }
}
