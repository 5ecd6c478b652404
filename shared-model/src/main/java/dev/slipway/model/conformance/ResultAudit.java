package dev.slipway.model.conformance;

import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcome.Applied;
import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.apply.Outcome.Failed;
import dev.slipway.model.apply.Outcome.NotAttempted;
import dev.slipway.model.apply.Outcome.Pruned;
import dev.slipway.model.apply.Outcomes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Compares one pass's results with the world before and after it.
 *
 * @param owned every item that the applier has ever been asked to have
 * @param reportedUndone the items that an earlier pass reported as failed or not attempted
 */
public record ResultAudit(
    Collection<ApplyRef> plan,
    Set<ApplyRef> owned,
    Set<ApplyRef> reportedUndone,
    Map<ApplyRef, String> before,
    Map<ApplyRef, String> after) {

  /** Each way in which the results are false or incomplete. */
  public List<String> breaches(List<Outcomes> results) {
    List<String> breaches = new ArrayList<>();
    Map<ApplyRef, List<Outcome>> claims = new LinkedHashMap<>();
    for (Outcomes result : results) {
      Set<ApplyRef> seen = new HashSet<>();
      for (Outcome outcome : result.all()) {
        claims.computeIfAbsent(outcome.ref(), ref -> new ArrayList<>()).add(outcome);
        if (!seen.add(outcome.ref())) {
          breaches.add(outcome.ref().key() + " has two outcomes in one result");
        }
      }
    }
    Stream.of(plan, claims.keySet(), before.keySet(), after.keySet())
        .flatMap(Collection::stream)
        .distinct()
        .sorted(Comparator.comparing(ApplyRef::key))
        .forEach(
            ref ->
                fault(ref, claims.getOrDefault(ref, List.of()), results.isEmpty())
                    .ifPresent(fault -> breaches.add(ref.key() + " " + fault)));
    return breaches;
  }

  private Optional<String> fault(ApplyRef ref, List<Outcome> claims, boolean silent) {
    boolean changed = !Objects.equals(before.get(ref), after.get(ref));
    if (changed && claims.stream().noneMatch(claim -> wrote(claim) || claim instanceof Failed)) {
      return Optional.of("changed, and no result says that it was written");
    }
    if (claims.isEmpty()) {
      // An applier with nothing to do need not say so.
      boolean excused =
          !plan.contains(ref)
              || (silent && (after.containsKey(ref) || reportedUndone.contains(ref)));
      return excused ? Optional.empty() : Optional.of("is in the plan and in no list");
    }
    if (!changed && before.containsKey(ref) && claims.stream().anyMatch(ResultAudit::wrote)) {
      return Optional.of("is said to have been written, and did not change");
    }
    return falseEnd(ref, claims.get(claims.size() - 1)).or(() -> falseStart(ref, claims));
  }

  private Optional<String> falseEnd(ApplyRef ref, Outcome last) {
    if (last instanceof Applied && !after.containsKey(ref)) {
      return Optional.of("is said to be applied, and does not exist");
    }
    if (last instanceof Pruned && after.containsKey(ref)) {
      return Optional.of("is said to be pruned, and still exists");
    }
    if (last instanceof Pruned && (plan.contains(ref) || !owned.contains(ref))) {
      return Optional.of("was pruned, though it is still wanted or was never the applier's");
    }
    return last instanceof Failed failed && failed.error().isBlank()
        ? Optional.of("failed with no error")
        : Optional.empty();
  }

  private Optional<String> falseStart(ApplyRef ref, List<Outcome> claims) {
    Outcome first =
        claims.stream().filter(claim -> !(claim instanceof NotAttempted)).findFirst().orElse(null);
    if (first instanceof Applied applied
        && (applied.action() == Change.CREATED) == before.containsKey(ref)) {
      return Optional.of(
          "is said to be "
              + applied.action().wireName()
              + (before.containsKey(ref) ? ", but existed before" : ", but did not exist before"));
    }
    if (first instanceof Pruned pruned && pruned.deleted() && !before.containsKey(ref)) {
      return Optional.of("is said to be deleted, but did not exist before");
    }
    return Optional.empty();
  }

  private static boolean wrote(Outcome claim) {
    return (claim instanceof Applied applied && applied.action() != Change.UNCHANGED)
        || (claim instanceof Pruned pruned && pruned.deleted());
  }
}
