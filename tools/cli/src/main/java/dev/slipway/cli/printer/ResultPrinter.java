package dev.slipway.cli.printer;

import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.Excerpts;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** An apply result as people read it. */
public final class ResultPrinter {
  private ResultPrinter() {}

  /** What the run was, a row for every item, and the counts. */
  public static List<String> lines(ApplyResult result, Instant now) {
    List<String> lines = new ArrayList<>(List.of(heading(result, now)));
    List<List<String>> rows = new ArrayList<>();
    result.applied().forEach(item -> rows.add(row(item, item.action().wireName(), "")));
    result
        .pruned()
        .forEach(item -> rows.add(row(item, "pruned", item.deleted() ? "" : "was gone already")));
    rows.addAll(unfinished(result));
    if (!rows.isEmpty()) {
      rows.add(0, List.of("OUTCOME", "KIND", "NAME", "DETAIL"));
      lines.addAll(TextTable.of(rows));
    }
    lines.add(counts(result));
    for (Outcome.Failed item : result.failed()) {
      if (!item.diagnostics().isEmpty()) {
        lines.addAll(List.of("", "Diagnostics of " + item.ref().key() + ":"));
        item.diagnostics().forEach(line -> lines.add("  " + line));
      }
    }
    return lines;
  }

  static String heading(ApplyResult result, Instant now) {
    String revision = result.revision();
    Duration took = Duration.between(result.startedAt(), result.finishedAt());
    return "%s: generation %d%s, trigger %s, took %s"
        .formatted(
            DisplayText.moment(result.finishedAt(), now),
            result.generation(),
            revision == null ? "" : ", revision " + Excerpts.revision(revision),
            result.trigger(),
            took.toSeconds() == 0 ? took.toMillis() + "ms" : DisplayText.span(took));
  }

  static String counts(ApplyResult result) {
    List<String> changes = new ArrayList<>();
    for (Outcome.Change change : Outcome.Change.values()) {
      long amount = result.applied().stream().filter(item -> item.action() == change).count();
      if (amount > 0) {
        changes.add(amount + " " + change.wireName());
      }
    }
    return "%d applied%s, %d pruned, %d not attempted, %d failed"
        .formatted(
            result.applied().size(),
            changes.isEmpty() ? "" : " (" + String.join(", ", changes) + ")",
            result.pruned().size(),
            result.notAttempted().size(),
            result.failed().size());
  }

  /** The rows of what did not get done, failures first. */
  static List<List<String>> unfinished(ApplyResult result) {
    List<List<String>> rows = new ArrayList<>();
    for (Outcome.Failed item : result.failed()) {
      rows.add(row(item, "failed", item.error() + (item.retryable() ? " (retryable)" : "")));
    }
    for (Outcome.NotAttempted item : result.notAttempted()) {
      String detail = item.detail() == null ? "" : ": " + item.detail();
      rows.add(row(item, "not attempted", item.reason().wireName() + detail));
    }
    return rows;
  }

  private static List<String> row(Outcome item, String outcome, String detail) {
    String group = item.ref().group();
    return List.of(outcome, item.kind() + (group == null ? "" : "." + group), item.name(), detail);
  }
}
