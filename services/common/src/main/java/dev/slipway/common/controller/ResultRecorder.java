package dev.slipway.common.controller;

import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.model.apply.Outcomes;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects one apply result, from any thread. Each planned item must get an outcome; if the run
 * throws, those that have none are listed as not attempted. Outcomes come out in plan order.
 */
public final class ResultRecorder {
  private final Map<ApplyRef, @Nullable Outcome> outcomes = new LinkedHashMap<>();
  private final Set<ApplyRef> expected = new HashSet<>();
  private final Set<ApplyRef> quiet = new HashSet<>();
  private @Nullable String revision;
  private @Nullable String trigger;
  private boolean forced;
  private boolean onlyWrites;

  public ResultRecorder(Collection<ApplyRef> plan) {
    plan.forEach(item -> outcomes.put(item, null));
  }

  public synchronized ResultRecorder atRevision(@Nullable String applied) {
    revision = applied;
    return this;
  }

  /** What started the work, in a word, in place of the run's own trigger. The first one stands. */
  public synchronized void triggeredBy(String cause) {
    trigger = trigger == null ? cause : trigger;
  }

  /** Makes the result news whatever its outcomes, such as for a new revision that wrote nothing. */
  public synchronized void publishAnyway() {
    forced = true;
  }

  /**
   * Publishes the result only if it wrote something or is {@linkplain #publishAnyway forced}. For
   * work that does not know yet what is wanted, and so cannot answer a sync or say what is left.
   */
  public synchronized void publishOnlyWrites() {
    onlyWrites = true;
  }

  /** Plans an item that the run may not reach. It is then listed with what the run waits for. */
  public synchronized void expect(ApplyRef item) {
    outcomes.putIfAbsent(item, null);
    expected.add(item);
  }

  /**
   * Plans the item too. A later outcome replaces an earlier one, but "unchanged" hides no write.
   */
  public synchronized void add(Outcome outcome) {
    Outcome earlier = outcomes.get(outcome.ref());
    if (!isUnchanged(outcome)
        || !(earlier instanceof Outcome.Applied || earlier instanceof Outcome.Pruned)) {
      outcomes.put(outcome.ref(), outcome);
      quiet.remove(outcome.ref());
    }
  }

  /** Returns whether the item had no outcome yet. */
  public synchronized boolean addIfAbsent(Outcome outcome) {
    return outcomes.putIfAbsent(outcome.ref(), outcome) == null;
  }

  public void applied(ApplyRef item, Change action, @Nullable String physicalId) {
    add(Outcome.Applied.of(item, action, physicalId));
  }

  public void pruned(ApplyRef item, boolean deleted) {
    add(Outcome.Pruned.of(item, deleted));
  }

  public void notAttempted(ApplyRef item, Reason reason, @Nullable String detail) {
    add(Outcome.NotAttempted.of(item, reason, detail));
  }

  public void failed(ApplyRef item, String error, boolean retryable) {
    add(Outcome.Failed.of(item, error, retryable));
  }

  /** The item's outcome leaves nothing to be done, so it is no news that it was not attempted. */
  public synchronized void settled(ApplyRef item) {
    quiet.add(item);
  }

  /** Lists an item as filtered, unless it has an outcome. It lacks nothing, so that is no news. */
  public synchronized void notNeeded(ApplyRef item, String detail) {
    if (addIfAbsent(Outcome.NotAttempted.of(item, Reason.FILTERED, detail))) {
      settled(item);
    }
  }

  /** Makes a call, and records the item as failed if that throws. */
  public <T> T attempt(ApplyRef item, Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      failed(item, ErrorMessages.describe(e), true);
      throw e;
    }
  }

  /** Accounts for every planned item that has no outcome yet. */
  public synchronized void restNotAttempted(Reason reason, @Nullable String detail) {
    outcomes.replaceAll(
        (item, known) -> known != null ? known : Outcome.NotAttempted.of(item, reason, detail));
  }

  public synchronized List<ApplyRef> plan() {
    return List.copyOf(outcomes.keySet());
  }

  public synchronized Outcomes outcomes() {
    return Outcomes.of(outcomes.values().stream().filter(Objects::nonNull).toList());
  }

  /** Gives each item an outcome. Returns those that should have had one, which count as failed. */
  synchronized List<ApplyRef> close(String waitingFor) {
    for (ApplyRef item : expected) {
      if (addIfAbsent(Outcome.NotAttempted.of(item, Reason.DEPENDENCY_FAILED, waitingFor))) {
        settled(item);
      }
    }
    List<ApplyRef> missing =
        outcomes.keySet().stream().filter(item -> outcomes.get(item) == null).toList();
    missing.forEach(item -> failed(item, "the applier did not account for it", true));
    return missing;
  }

  /** The outcomes that leave something to be done. */
  synchronized List<Outcome> unfinished() {
    return outcomes.values().stream()
        .filter(
            outcome ->
                outcome instanceof Outcome.Failed
                    || (outcome instanceof Outcome.NotAttempted && !quiet.contains(outcome.ref())))
        .toList();
  }

  synchronized boolean isEmpty() {
    return outcomes.isEmpty() && !forced;
  }

  synchronized boolean onlyWrites() {
    return onlyWrites;
  }

  synchronized boolean forced() {
    return forced;
  }

  synchronized @Nullable String revision() {
    return revision;
  }

  synchronized @Nullable String trigger() {
    return trigger;
  }

  private static boolean isUnchanged(Outcome outcome) {
    return outcome instanceof Outcome.Applied applied && applied.action() == Change.UNCHANGED;
  }
}
