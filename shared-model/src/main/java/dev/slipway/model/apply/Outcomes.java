package dev.slipway.model.apply;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome.Applied;
import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.apply.Outcome.Failed;
import dev.slipway.model.apply.Outcome.NotAttempted;
import dev.slipway.model.apply.Outcome.Pruned;
import dev.slipway.model.apply.Outcome.Reason;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The normal form of a result: all four lists, each possibly empty. */
public record Outcomes(
    List<Applied> applied,
    List<Pruned> pruned,
    List<NotAttempted> notAttempted,
    List<Failed> failed) {
  public static final Outcomes NONE = of(List.of());

  /** Sorts outcomes into their lists, keeping their order. */
  public static Outcomes of(Collection<? extends Outcome> outcomes) {
    return new Outcomes(
        only(Applied.class, outcomes),
        only(Pruned.class, outcomes),
        only(NotAttempted.class, outcomes),
        only(Failed.class, outcomes));
  }

  /**
   * Reads whatever an applier returned: the envelope, a shape of its own with some of the lists, or
   * nothing. A missing list is empty, so nothing is claimed on the applier's behalf.
   */
  public static Outcomes normalize(@Nullable JsonNode value) {
    return value == null || !value.isObject() ? NONE : Json.read(value, Outcomes.class);
  }

  /** The honest result of a run that could not start. */
  public static Outcomes notAttemptedAll(
      Collection<ApplyRef> plan, Reason reason, @Nullable String detail) {
    return of(plan.stream().map(ref -> NotAttempted.of(ref, reason, detail)).toList());
  }

  public List<Outcome> all() {
    return lists().<Outcome>flatMap(List::stream).toList();
  }

  /** The keys that stand in more than one list. The contract is that there are none. */
  public List<String> overlapping() {
    if (lists().filter(list -> !list.isEmpty()).count() <= 1) {
      return List.of();
    }
    Set<String> seen = new HashSet<>();
    return lists()
        .flatMap(list -> list.stream().map(outcome -> outcome.ref().key()).distinct())
        .filter(key -> !seen.add(key))
        .distinct()
        .toList();
  }

  /** The keys of the plan that stand in no list. The contract is that there are none. */
  public List<String> unaccounted(Collection<ApplyRef> plan) {
    Set<ApplyRef> accounted = all().stream().map(Outcome::ref).collect(toSet());
    return plan.stream().filter(ref -> !accounted.contains(ref)).map(ApplyRef::key).toList();
  }

  /** Whether the target was written to. */
  public boolean changedAnything() {
    return !pruned.isEmpty()
        || applied.stream().anyMatch(item -> item.action() != Change.UNCHANGED);
  }

  private Stream<List<? extends Outcome>> lists() {
    return Stream.of(applied, pruned, notAttempted, failed);
  }

  private static <T> List<T> only(Class<T> type, Collection<? extends Outcome> outcomes) {
    return outcomes.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
