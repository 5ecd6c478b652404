package dev.slipway.gateway.console.view;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One apply result, in short. */
public record ResultSummary(
    String id, Instant finishedAt, String trigger, @Nullable String revision, String totals) {
  /** One object. */
  public record Entry(String kind, String name, String outcome, BadgeColor color, String detail) {}

  /** A result with this trigger lists only the canary's objects, so older results add the rest. */
  private static final String PARTIAL = "withdrawal";

  /** Each object's newest outcome, from results that come newest first. */
  static CappedList<Entry> objects(List<ApplyResult> results) {
    Map<ApplyRef, Outcome> newest = new LinkedHashMap<>();
    for (ApplyResult result : results) {
      result.outcomes().all().forEach(outcome -> newest.putIfAbsent(outcome.ref(), outcome));
      if (!result.trigger().equals(PARTIAL)) {
        break;
      }
    }
    return CappedList.of(entries(newest.values()));
  }

  static ResultSummary of(ApplyResult result) {
    List<Entry> entries = entries(result.outcomes().all());
    String totals =
        entries.stream()
            .collect(groupingBy(Entry::outcome, LinkedHashMap::new, counting()))
            .entrySet()
            .stream()
            .map(total -> total.getValue() + " " + total.getKey())
            .collect(joining(", "));
    return new ResultSummary(
        result.id(),
        result.finishedAt(),
        result.trigger(),
        result.revision() == null ? null : PageText.revision(result.revision()),
        totals.isEmpty() ? "nothing to do" : totals);
  }

  private static List<Entry> entries(Collection<Outcome> outcomes) {
    return outcomes.stream()
        .map(ResultSummary::entry)
        .sorted(Comparator.comparing(Entry::color))
        .toList();
  }

  private static Entry entry(Outcome outcome) {
    if (outcome instanceof Outcome.Applied applied) {
      BadgeColor color =
          applied.action() == Outcome.Change.UNCHANGED ? BadgeColor.IDLE : BadgeColor.GOOD;
      return entry(outcome, applied.action().wireName(), color, "");
    }
    if (outcome instanceof Outcome.Pruned pruned) {
      return entry(
          outcome, "pruned", BadgeColor.GOOD, pruned.deleted() ? "" : "It was gone already");
    }
    if (outcome instanceof Outcome.NotAttempted skipped) {
      String why = requireNonNullElse(skipped.detail(), skipped.reason().wireName());
      return entry(outcome, "not attempted", BadgeColor.HELD, why);
    }
    return entry(outcome, "failed", BadgeColor.BAD, ((Outcome.Failed) outcome).error());
  }

  private static Entry entry(Outcome outcome, String word, BadgeColor color, String detail) {
    return new Entry(outcome.kind(), outcome.name(), word, color, detail);
  }
}
