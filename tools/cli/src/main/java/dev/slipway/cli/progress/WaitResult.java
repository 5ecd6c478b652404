package dev.slipway.cli.progress;

import dev.slipway.cli.printer.DisplayText;
import dev.slipway.cli.printer.NotReadyCause;
import dev.slipway.model.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a wait ended.
 *
 * @param outage why the connection to the gateway was down at the end, if it was
 */
public record WaitResult(List<ProgressRow> rows, Duration timeout, @Nullable String outage) {
  public boolean succeeded() {
    return rows.stream().allMatch(ProgressRow::reached);
  }

  /** For a wait that did not succeed: what failed, or else what is still waiting and why. */
  public List<String> report(Instant now) {
    List<ProgressRow> failed = rows.stream().filter(ProgressRow::failed).toList();
    if (!failed.isEmpty()) {
      return failed.stream()
          .map(row -> "slipway: " + row.name() + ": " + row.state().text())
          .toList();
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        "slipway: timed out after %s, still waiting for %s:"
            .formatted(
                Durations.format(timeout),
                DisplayText.count(
                    rows.stream().filter(row -> !row.reached()).count(), "resource")));
    for (ProgressRow row : rows) {
      if (row.state() instanceof WaitState.Waiting waiting) {
        lines.addAll(explain(row, waiting.cause(), now));
      }
    }
    if (outage != null) {
      lines.add("This may be out of date: " + outage);
    }
    return lines;
  }

  private static List<String> explain(ProgressRow row, NotReadyCause cause, Instant now) {
    List<String> lines = new ArrayList<>();
    String phase = row.phase().isEmpty() ? "" : " (" + row.phase() + ")";
    lines.add("  " + row.name() + phase + ": " + cause.what());
    Instant since = cause.since();
    if (since != null) {
      lines.add("    Since: " + DisplayText.moment(since, now));
    }
    if (cause.advice() != null) {
      lines.add("    Advice: " + cause.advice());
    }
    return lines;
  }
}
