package dev.slipway.model.apply;

import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.apply.Outcome.Reason;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where an applier notes its plan and each outcome, from any thread. Outcomes come out in plan
 * order.
 */
public final class Ledger {
  private final Map<ApplyRef, List<Outcome>> entries = new LinkedHashMap<>();

  public Ledger(Collection<ApplyRef> plan) {
    plan.forEach(ref -> entries.put(ref, new ArrayList<>(1)));
  }

  public void applied(ApplyRef ref, Change action, @Nullable String physicalId) {
    add(Outcome.Applied.of(ref, action, physicalId));
  }

  public void pruned(ApplyRef ref, boolean deleted) {
    add(Outcome.Pruned.of(ref, deleted));
  }

  public void notAttempted(ApplyRef ref, Reason reason, @Nullable String detail) {
    add(Outcome.NotAttempted.of(ref, reason, detail));
  }

  public void failed(ApplyRef ref, String error, boolean retryable) {
    add(Outcome.Failed.of(ref, error, retryable));
  }

  /** A second outcome for one item is kept, so that the contract's check sees the mistake. */
  public synchronized void add(Outcome outcome) {
    entries.computeIfAbsent(outcome.ref(), ref -> new ArrayList<>(1)).add(outcome);
  }

  /** Accounts for every planned item that has no outcome yet. */
  public synchronized void restNotAttempted(Reason reason, @Nullable String detail) {
    entries.forEach(
        (ref, outcomes) -> {
          if (outcomes.isEmpty()) {
            outcomes.add(Outcome.NotAttempted.of(ref, reason, detail));
          }
        });
  }

  public synchronized List<ApplyRef> plan() {
    return List.copyOf(entries.keySet());
  }

  public synchronized Outcomes outcomes() {
    return Outcomes.of(entries.values().stream().flatMap(List::stream).toList());
  }
}
