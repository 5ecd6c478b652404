package dev.slipway.gateway.console.view;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.preview.Diff;
import dev.slipway.model.preview.Preview;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a sync would change.
 *
 * @param fault why that cannot be told
 */
public record SyncDiffView(Instant comparedAt, @Nullable String fault, CappedList<Change> changes) {
  /** One object. */
  public record Change(String impact, String object, String detail, CappedList<Line> lines) {}

  /** A line of a unified diff. */
  public record Line(String text, String css) {}

  public static SyncDiffView of(Diff.Item item, Instant now) {
    return new SyncDiffView(
        now,
        item.fault(),
        CappedList.of(item.changes().stream().map(SyncDiffView::change).toList()));
  }

  private static Change change(Preview.Change change) {
    List<Line> lines =
        requireNonNullElse(change.diff(), "").lines().map(SyncDiffView::line).toList();
    return new Change(
        change.impact().wireName(),
        change.ref().kind() + " " + change.ref().name(),
        requireNonNullElse(change.detail(), ""),
        CappedList.of(lines));
  }

  private static Line line(String text) {
    return new Line(text, text.startsWith("+") ? "added" : text.startsWith("-") ? "removed" : "");
  }
}
