package dev.slipway.reconciler.sync;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.hooks.HookReports;
import dev.slipway.reconciler.hooks.HookRunner;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncSelection;
import dev.slipway.reconciler.prune.OwnershipTransfer;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Hook.Phase;
import dev.slipway.reconciler.state.RevisionHistory;
import dev.slipway.reconciler.state.SyncTracker;
import dev.slipway.reconciler.status.ApplicationReason;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The order of a sync: pre-sync hooks, waves with their hooks, post-sync hooks, prune; or else the
 * on-failure hooks.
 */
public final class SyncSequence {
  static final String UNSELECTED = "sync --only leaves it out";
  private static final String UNHEALTHY = "not every object is healthy yet";

  private final SyncContext context;
  private final SyncTracker tracker;
  private final RevisionHistory revisions;
  private final SyncPlan plan;
  private final List<SyncPlan.Item> canary;
  private final ResultRecorder result;
  private final Rendering rendering;
  private final @Nullable String heldBecause;

  public SyncSequence(SyncContext context, SyncTarget target, ResultRecorder result) {
    this.context = context;
    this.tracker = context.inventory.tracker;
    this.revisions = context.inventory.revisions;
    this.plan = target.plan();
    this.canary = target.canary();
    this.result = result;
    this.rendering = target.shown();
    this.heldBecause = target.heldBecause();
  }

  /** With an {@code obstacle}, nothing new is applied or pruned. */
  public SyncSummary run(
      String application, List<OwnedObject> undeclared, @Nullable Obstacle obstacle) {
    HeldPlan lost = LostValueGuard.hold(context, plan, rendering.digest()).orElse(null);
    Obstacle blocker =
        lost == null
            ? obstacle == null ? labelNamespace() : obstacle
            : ApplicationReason.GENERATED_VALUE_LOST.because(
                lost.summary(), application, application);
    SyncSelection selection = tracker.selection();
    HookRunner hooks = new HookRunner(context, plan, result, rendering.targetNamespace());
    String blocked = blocker == null ? null : blocker.message();

    Optional<HookRunner.Pending> before = runHooks(hooks, Phase.PRE_SYNC, blocked);
    blocked = blockedBy(before, blocked);
    List<HookRunner.Pending> during = new ArrayList<>();
    WaveApplier.Findings applied =
        new WaveApplier(context, plan, result, rendering.targetNamespace(), blocked)
            .run(
                (wave, waits) -> {
                  Optional<HookRunner.Pending> hook = runSyncHooks(hooks, wave, waits);
                  hook.ifPresent(during::add);
                  return blockedBy(hook, waits);
                });
    if (during.isEmpty() && heldBecause == null) {
      hooks.finish(Phase.SYNC);
    }
    Optional<HookRunner.Pending> beside =
        during.stream().min(Comparator.comparing(HookRunner.Pending::why));
    blocked = blockedBy(beside, blocked);
    if (blocked == null && !applied.statuses().stream().allMatch(SyncSequence::done)) {
      blocked = "not every declared object is applied";
    }
    boolean held = heldBecause != null;
    if (blocked == null && !held && applied.statuses().stream().allMatch(ObjectStatus::delivered)) {
      revisions.delivered(rendering.revision(), tracker.trigger(), Instant.now());
    }

    boolean healthy = applied.unsettled() == null;
    String postSyncBlocked = blocked != null || healthy ? blocked : UNHEALTHY;
    Optional<HookRunner.Pending> after =
        runHooks(hooks, Phase.POST_SYNC, held ? heldBecause : postSyncBlocked)
            .filter(hook -> !held);
    Optional<HookRunner.Pending> pending = before.or(() -> beside).or(() -> after);
    blocked = blockedBy(after, blocked);
    if (blocked == null && !held && healthy && !selection.partial()) {
      tracker.complete();
    }

    Duration timeout = context.run.spec().sync().timeout();
    DegradedObjects degraded =
        DegradedObjects.find(context, plan, applied.statuses(), pending.orElse(null), canary);
    if (!held) {
      boolean works = healthy && tracker.completed() && degraded.causes().isEmpty();
      revisions.noteHealth(works, timeout, Instant.now());
    }
    Duration timeLeft = timeLeft(applied, timeout);
    boolean failed =
        !tracker.completed()
            && blocker == null
            && !selection.partial()
            && (applied.refused()
                || timeLeft.isNegative()
                || pending.filter(HookRunner.Pending::failed).isPresent());
    Optional<HookRunner.Pending> onFailureHook =
        hooks.run(Phase.ON_FAILURE, Reason.FILTERED, failed ? null : "the sync has not failed");
    hooks.skipTheRest();

    // Keep the old objects until their replacements are healthy, unless sync --only names them.
    boolean replaced = held ? healthy : tracker.completed();
    if (blocked == null && !replaced && !selection.partial()) {
      blocked = UNHEALTHY;
    }
    Pruner.Findings pruned = prune(undeclared, blocker, blocked);
    if (selection.partial()
        && pending.isEmpty()
        && pruned.unselected() == 0
        && applied.statuses().stream().allMatch(ObjectStatus::inSync)) {
      tracker.endSelection();
    }
    return new SyncSummary(
        application,
        applied,
        lost,
        heldWrites(applied, hooks.held()),
        pruned,
        new HookReports(application, pending.orElse(null), onFailureHook.orElse(null), timeout),
        degraded,
        tracker.unknownKeys(),
        revisions.notices(),
        plan.all().stream().flatMap(item -> item.issues().leftOut().stream()).toList(),
        revisions.installation().renewing(),
        blocker,
        timeout,
        timeLeft);
  }

  /** The labels go first, since they may decide whether Pods are admitted. */
  private @Nullable Obstacle labelNamespace() {
    NamespaceLabels labels = new NamespaceLabels(context.run.spec(), context.owner);
    if (!labels.matter(tracker) || !rendering.targetNamespace().equals(labels.id().name())) {
      return null;
    }
    return labels
        .keep(context, result, plan.ids().contains(labels.id()))
        .map(why -> ApplicationReason.NAMESPACE_NOT_LABELLED.because(labels.id() + ": " + why))
        .orElse(null);
  }

  private @Nullable HeldPlan heldWrites(
      WaveApplier.Findings applied, Map<ObjectId, WriteLoss> hooks) {
    List<String> lines = new ArrayList<>(applied.replacements());
    List<String> reasons = new ArrayList<>(applied.describe(ObjectStatus.State.HELD));
    hooks.forEach(
        (id, loss) -> {
          lines.add(loss.lineFor(id.ref().key()));
          reasons.add(id + ": " + loss.asHold());
        });
    if (lines.isEmpty()) {
      return null;
    }
    HeldPlan shown = HeldPlan.of(SyncSummary.firstOf(reasons), lines, line -> true);
    // Bind it to the rendering, so that an approval does not cover a later change.
    HeldPlan held = shown.boundTo(rendering.digest());
    if (!context.run.approved(held)) {
      return held;
    }
    tracker.approve(lines);
    context.neighbour.wake();
    return null;
  }

  private Optional<HookRunner.Pending> runHooks(
      HookRunner hooks, Phase phase, @Nullable String blocked) {
    return tracker.selection().partial()
        ? hooks.run(phase, Reason.FILTERED, UNSELECTED)
        : hooks.run(phase, Reason.DEPENDENCY_FAILED, blocked);
  }

  /** While a canary holds a revision back, its sync hooks wait as its post-sync hooks do. */
  private Optional<HookRunner.Pending> runSyncHooks(
      HookRunner hooks, int wave, @Nullable String blocked) {
    return (tracker.selection().partial()
            ? hooks.runWave(wave, Reason.FILTERED, UNSELECTED)
            : hooks.runWave(
                wave, Reason.DEPENDENCY_FAILED, heldBecause == null ? blocked : heldBecause))
        .filter(hook -> heldBecause == null);
  }

  /** A partial sync runs no hooks, and waits only for one that is running already. */
  private @Nullable String blockedBy(
      Optional<HookRunner.Pending> pending, @Nullable String blocked) {
    return blocked != null
        ? blocked
        : pending
            .filter(hook -> !tracker.selection().partial() || hook.why() == HookRunner.Why.RUNNING)
            .map(hook -> hook.describe() + " has not succeeded")
            .orElse(null);
  }

  private Pruner.Findings prune(
      List<OwnedObject> undeclared, @Nullable Obstacle blocker, @Nullable String blocked) {
    Pruner pruner = new Pruner(context, result);
    List<OwnedObject> selected = new ArrayList<>();
    for (OwnedObject owned : undeclared) {
      if (tracker.selection().includes(owned.id())) {
        selected.add(owned);
      } else {
        result.notAttempted(owned.id().ref(), Reason.FILTERED, UNSELECTED);
      }
    }
    if (blocker != null) {
      return pruner.postpone(selected, blocker.message());
    }
    // Transfer even while the sync is blocked, or two Applications that swap objects would
    // deadlock.
    OwnershipTransfer.Remainder rest =
        new OwnershipTransfer(context, result).ofUndeclared(selected);
    Pruner.Findings found =
        blocked == null
            ? pruner.prune(rest, plan, rendering.targetNamespace())
            : pruner.postpone(rest.unclaimed(), blocked);
    return found.withUnselected(undeclared.size() - selected.size());
  }

  // A wave's timeout starts only once the wave may be applied.
  private Duration timeLeft(WaveApplier.Findings applied, Duration timeout) {
    WaveApplier.UnhealthyWave unsettled = applied.unsettled();
    if (unsettled == null
        || unsettled.objects().stream()
            .anyMatch(object -> object.state() == ObjectStatus.State.WITHHELD)) {
      context.inventory.stopWaiting();
      return timeout;
    }
    Instant now = Instant.now();
    return timeout.minus(Duration.between(context.inventory.waitFor(unsettled.wave(), now), now));
  }

  private static boolean done(ObjectStatus status) {
    return status.delivered() || status.state() == ObjectStatus.State.UNSELECTED;
  }
}
