package dev.slipway.reconciler.sync;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.reconciler.hooks.HookReports;
import dev.slipway.reconciler.hooks.Hooks;
import dev.slipway.reconciler.manifest.Hook.Phase;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Selection;
import dev.slipway.reconciler.prune.Handover;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.state.Journal;
import dev.slipway.reconciler.status.Obstacle;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The order of a sync: pre-sync hooks, waves, post-sync hooks, prune; or else the on-failure hooks.
 */
public final class Steps {
  static final String UNSELECTED = "sync --only leaves it out";
  private static final String UNHEALTHY = "not every object is healthy yet";

  private final Pass pass;
  private final Journal journal;
  private final Plan plan;
  private final Account account;
  private final Rendering rendering;
  private final @Nullable String heldBecause;

  public Steps(Pass pass, Stage stage, Account account) {
    this.pass = pass;
    this.journal = pass.inventory.journal;
    this.plan = stage.plan();
    this.account = account;
    this.rendering = stage.shown();
    this.heldBecause = stage.heldBecause();
  }

  /** With an {@code obstacle}, nothing new is applied or pruned. */
  public Verdict run(String application, List<Owned> undeclared, @Nullable Obstacle obstacle) {
    HeldPlan lost = LostValues.hold(pass, plan, rendering.digest()).orElse(null);
    Obstacle gate = lost == null ? obstacle : LostValues.obstacle(application, lost);
    Selection selection = journal.selection();
    Hooks hooks = new Hooks(pass, plan, account, rendering.targetNamespace());
    String closed = gate == null ? null : gate.message();

    Optional<Hooks.Pending> before = runHooks(hooks, Phase.PRE_SYNC, closed);
    closed = closedBy(before, closed);
    Applier.Findings applied =
        new Applier(pass, plan, account, rendering.targetNamespace(), closed).run();
    if (closed == null && !applied.standings().stream().allMatch(Steps::done)) {
      closed = "not every declared object is applied";
    }
    boolean held = heldBecause != null;
    if (closed == null && !held && applied.standings().stream().allMatch(Standing::delivered)) {
      journal.renderings.delivered(rendering.revision(), journal.trigger(), Instant.now());
    }

    boolean healthy = applied.unsettled() == null;
    String afterClosed = closed != null || healthy ? closed : UNHEALTHY;
    Optional<Hooks.Pending> after =
        runHooks(hooks, Phase.POST_SYNC, held ? heldBecause : afterClosed).filter(hook -> !held);
    Optional<Hooks.Pending> pending = before.or(() -> after);
    closed = closedBy(after, closed);
    if (closed == null && !held && healthy && !selection.partial()) {
      journal.complete();
    }

    Duration timeout = pass.context.spec().sync().timeout();
    if (!held) {
      journal.renderings.judge(healthy && journal.completed(), timeout, Instant.now());
    }
    Duration timeLeft = timeLeft(applied, timeout);
    boolean failed =
        !journal.completed()
            && gate == null
            && !selection.partial()
            && (applied.refused()
                || timeLeft.isNegative()
                || pending.filter(Hooks.Pending::failed).isPresent());
    Optional<Hooks.Pending> aftermath =
        hooks.run(Phase.ON_FAILURE, Reason.FILTERED, failed ? null : "the sync has not failed");
    hooks.skipTheRest();

    // What worked stays until what replaces it does, unless a person names it.
    boolean replaced = held ? healthy : journal.completed();
    if (closed == null && !replaced && !selection.partial()) {
      closed = UNHEALTHY;
    }
    Pruner.Findings pruned = prune(undeclared, gate, closed);
    if (selection.partial()
        && pending.isEmpty()
        && pruned.unselected() == 0
        && applied.standings().stream().allMatch(Standing::inSync)) {
      journal.endSelection();
    }
    return new Verdict(
        application,
        applied,
        lost,
        heldWrites(applied, hooks.held()),
        pruned,
        new HookReports(application, pending.orElse(null), aftermath.orElse(null), timeout),
        journal.unknownKeys(),
        journal.renderings.notices(),
        plan.all().stream().flatMap(item -> item.caveats().leftOut().stream()).toList(),
        journal.renderings.installation().renewing(),
        gate,
        timeout,
        timeLeft);
  }

  private @Nullable HeldPlan heldWrites(Applier.Findings applied, Map<ObjectId, WriteLoss> hooks) {
    List<String> lines = new ArrayList<>(applied.replacements());
    List<String> reasons =
        new ArrayList<>(applied.in(Standing.State.HELD).stream().map(Standing::describe).toList());
    hooks.forEach(
        (id, loss) -> {
          lines.add(loss.lineFor(id.ref().key()));
          reasons.add(id + ": " + loss.asHold());
        });
    if (lines.isEmpty()) {
      return null;
    }
    HeldPlan shown = HeldPlan.of(Verdict.firstOf(reasons), lines);
    // With the rendering, an approval cannot be spent again on a later change of the same object.
    HeldPlan held = shown.boundTo(rendering.digest());
    if (!pass.context.approved(held)) {
      return held;
    }
    journal.approve(lines);
    pass.neighbour.wake();
    return null;
  }

  private Optional<Hooks.Pending> runHooks(Hooks hooks, Phase phase, @Nullable String closed) {
    return journal.selection().partial()
        ? hooks.run(phase, Reason.FILTERED, UNSELECTED)
        : hooks.run(phase, Reason.DEPENDENCY_FAILED, closed);
  }

  /** A partial sync runs no hooks, and waits only for one that is running already. */
  private @Nullable String closedBy(Optional<Hooks.Pending> pending, @Nullable String closed) {
    return closed != null
        ? closed
        : pending
            .filter(hook -> !journal.selection().partial() || hook.why() == Hooks.Why.RUNNING)
            .map(hook -> hook.describe() + " has not succeeded")
            .orElse(null);
  }

  private Pruner.Findings prune(
      List<Owned> undeclared, @Nullable Obstacle gate, @Nullable String closed) {
    Pruner pruner = new Pruner(pass, account);
    List<Owned> selected = new ArrayList<>();
    for (Owned owned : undeclared) {
      if (journal.selection().includes(owned.id())) {
        selected.add(owned);
      } else {
        account.notAttempted(owned.id(), Reason.FILTERED, UNSELECTED);
      }
    }
    if (gate != null) {
      return pruner.postpone(selected, gate.message());
    }
    // Also while the sync is stuck, or two Applications that swap objects would wait for each
    // other.
    Handover.Rest rest = new Handover(pass, account).ofUndeclared(selected);
    Pruner.Findings found =
        closed == null
            ? pruner.prune(rest, plan, rendering.targetNamespace())
            : pruner.postpone(rest.unclaimed(), closed);
    return found.leavingOut(undeclared.size() - selected.size());
  }

  // A wave's time runs only once it has been let through.
  private Duration timeLeft(Applier.Findings applied, Duration timeout) {
    Applier.Unsettled unsettled = applied.unsettled();
    if (unsettled == null
        || unsettled.objects().stream()
            .anyMatch(object -> object.state() == Standing.State.WITHHELD)) {
      pass.inventory.stopWaiting();
      return timeout;
    }
    Instant now = Instant.now();
    return timeout.minus(Duration.between(pass.inventory.waitFor(unsettled.wave(), now), now));
  }

  private static boolean done(Standing standing) {
    return standing.delivered() || standing.state() == Standing.State.UNSELECTED;
  }
}
