package dev.slipway.reconciler.run;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Digests;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.reconciler.state.Inventory;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outcomes of one run. They become a result only if they are news, so that the newest result
 * stays the last real change however often the Application is woken.
 */
public final class Account {
  public static final String DRIFT = "drift";

  private final RunContext context;
  private final List<ObjectId> plan;
  private final @Nullable String revision;
  private final Map<ObjectId, Outcome> outcomes = new ConcurrentHashMap<>();
  private final Set<ApplyRef> noNews = ConcurrentHashMap.newKeySet();
  private @Nullable String trigger;
  private @Nullable ResultRecorder ledger;

  public Account(RunContext context, List<ObjectId> plan, @Nullable String revision) {
    this.context = context;
    this.plan = plan;
    this.revision = revision;
  }

  /** The first cause that is given stands. */
  public void because(String cause) {
    trigger = trigger == null ? cause : trigger;
  }

  /** Makes sure that there is a result. Call it before any write. */
  public void open() {
    if (ledger == null) {
      ledger = context.plan(plan.stream().map(ObjectId::ref).toList(), revision, trigger);
    }
  }

  public void applied(ObjectId id, Outcome.Change change, String uid) {
    outcomes.put(id, Outcome.Applied.of(id.ref(), change, uid));
  }

  public void pruned(ObjectId id, boolean deleted) {
    outcomes.put(id, Outcome.Pruned.of(id.ref(), deleted));
  }

  public void notAttempted(ObjectId id, Outcome.Reason reason, String detail) {
    outcomes.put(id, Outcome.NotAttempted.of(id.ref(), reason, detail));
  }

  /** The object leaves the inventory undeleted, so no later result has anything to add. */
  public void released(ObjectId id, Outcome.Reason reason, String detail) {
    notAttempted(id, reason, detail);
    noNews.add(id.ref());
  }

  /** The object is left out, and lacks nothing. */
  public void passedOver(ObjectId id, String detail) {
    if (outcomes.putIfAbsent(id, Outcome.NotAttempted.of(id.ref(), Outcome.Reason.FILTERED, detail))
        == null) {
      noNews.add(id.ref());
    }
  }

  /** A hook may belong to several phases, and what one of them did to it counts. */
  public void unlessKnown(ObjectId id, Outcome outcome) {
    outcomes.putIfAbsent(id, outcome);
  }

  public List<ObjectId> planned() {
    return plan;
  }

  public void failed(ObjectId id, String error, boolean retryable) {
    outcomes.put(id, Outcome.Failed.of(id.ref(), error, retryable));
  }

  public void restNotAttempted(Outcome.Reason reason, String detail) {
    plan.forEach(id -> outcomes.putIfAbsent(id, Outcome.NotAttempted.of(id.ref(), reason, detail)));
  }

  /** Opens the result if what is left undone is not what the last one left. */
  public void openIfNews(Inventory inventory) {
    List<Outcome> undone =
        inPlanOrder()
            .filter(
                outcome ->
                    !(outcome instanceof Outcome.NotAttempted && noNews.contains(outcome.ref())))
            .filter(
                outcome ->
                    outcome instanceof Outcome.NotAttempted || outcome instanceof Outcome.Failed)
            .toList();
    if (inventory.leaveUnfinished(undone.isEmpty() ? "" : Digests.of(undone))) {
      open();
    }
  }

  /** Hands over the outcomes, also those of a run that is throwing. */
  public void close() {
    if (ledger != null) {
      inPlanOrder().forEach(ledger::add);
    }
  }

  private Stream<Outcome> inPlanOrder() {
    return plan.stream().map(outcomes::get).filter(Objects::nonNull);
  }
}
