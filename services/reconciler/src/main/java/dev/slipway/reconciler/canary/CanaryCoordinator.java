package dev.slipway.reconciler.canary;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Durations;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.reconciler.canary.model.AttemptProgress;
import dev.slipway.reconciler.canary.model.CanaryAttempt;
import dev.slipway.reconciler.canary.model.CanaryManifests;
import dev.slipway.reconciler.canary.model.CanaryNames;
import dev.slipway.reconciler.canary.model.CanaryProgress;
import dev.slipway.reconciler.canary.model.CanaryReports;
import dev.slipway.reconciler.canary.model.ReplicaSplit;
import dev.slipway.reconciler.canary.model.SourceRevision;
import dev.slipway.reconciler.canary.model.StableDeployment;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.hooks.HookRunner;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.PlanCache;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.SourceRenderer;
import dev.slipway.reconciler.render.manifest.Hook;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.status.ApplicationPhases;
import dev.slipway.reconciler.sync.ObjectStatus;
import dev.slipway.reconciler.sync.SyncSummary;
import dev.slipway.reconciler.sync.SyncTarget;
import dev.slipway.reconciler.sync.WaveApplier;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an Application with {@code spec.promotion} at its stable revision, with a canary beside it,
 * until a Rollout promotes the source's revision. It does so by choosing each run's {@link
 * SyncTarget}, so stable and canary objects are applied and healed like any others.
 */
public final class CanaryCoordinator {
  static final String PROMOTION = "promotion";
  private static final String CANARY = "canary";

  /** Nothing can be synced until the stable revision is rendered. */
  public static final class Blocked extends RuntimeException {
    public final transient Report report;

    Blocked(Report report) {
      this.report = report;
    }
  }

  private final String name;
  private final Inventory inventory;
  private final StableRevision stable;
  private final Runnable waker;
  private final PlanCache plans;
  private @Nullable CandidateRevision candidate;
  private boolean dryRunPassed;
  private boolean orphansChecked;
  private Optional<Obstacle> refusal = Optional.empty();
  public final CanaryLifecycle attempts;

  public CanaryCoordinator(
      ResourceKey key,
      String uid,
      Inventory inventory,
      SourceRenderer sources,
      PlanCache plans,
      Runnable waker) {
    this.plans = plans;
    this.name = key.name();
    this.inventory = inventory;
    this.stable = new StableRevision(key, sources, waker);
    this.waker = waker;
    this.attempts = new CanaryLifecycle(name, uid, inventory);
  }

  /**
   * What this run is to sync.
   *
   * @throws Blocked if the stable revision is needed and not at hand
   */
  public SyncTarget targetFor(SyncContext context, Rendering head, SyncPlan plan) {
    ApplicationSpec spec = context.run.spec();
    if (spec.promotion() == null && state().attempt() == null) {
      attempts.setState(state().withStable(null).withRejected(null));
      return syncDirectly(head, plan);
    }
    CanaryProgress.Rejection rejected = state().rejected();
    boolean takenBack = inventory.tracker.rollback() != null;
    if (rejected != null && !rejected.is(head) && !takenBack) {
      attempts.setState(state().withRejected(null));
    }
    SourceRevision base = StableRevision.of(inventory, spec, head).orElse(null);
    if (base == null) {
      return syncDirectly(head, plan);
    }
    attempts.setState(state().withStable(base));
    attempts.skipForgotten(context.run);
    if (!orphansChecked) {
      OrphanedCanaries.recover(context, plan, attempts);
      orphansChecked = true;
    }
    if (base.is(head)) {
      stable.keep(base, head);
    }
    if (state().attempt() == null && (base.is(head) || takenBack)) {
      return syncDirectly(head, plan);
    }
    Rendering shown = stable.render(base, context);
    SyncPlan stablePlan = context.plan(plans, shown);
    Optional<CanaryAttempt> promoting = attempts.in(AttemptProgress.Phase.PROMOTING);
    StableTargets targets = new StableTargets(head, plan, shown, stablePlan);
    if (promoting.isPresent()) {
      return promoting(context, promoting.get(), targets);
    }
    if (attempts.in(AttemptProgress.Phase.WITHDRAWING).isPresent()) {
      return targets.frozen();
    }
    if (state().rejected() != null) {
      return targets.stableAlone();
    }
    CandidateRevision next = candidate(context, stablePlan, plan);
    Optional<CanaryAttempt> running = attempts.in(AttemptProgress.Phase.RUNNING);
    if (running.isPresent()) {
      return running(context, running.get(), next, targets);
    }
    if (!next.diff().needsCanary()) {
      return syncDirectly(head, plan);
    }
    if (!dryRunPassed) {
      refusal = new CandidateDryRun(context, next.diff()).refusal();
      dryRunPassed = refusal.isEmpty();
    }
    return next.fault().or(() -> refusal).isPresent()
        ? targets.frozen()
        : targets.withCanary(next.added(), List.of(), List.of());
  }

  /** Why a canary cannot start, if it cannot. */
  Optional<Obstacle> fault() {
    return state().held() != null
            && state().attempt() == null
            && state().rejected() == null
            && candidate != null
        ? candidate.fault().or(() -> refusal)
        : Optional.empty();
  }

  /** Starts, applies or promotes the canary, once the target has been synced. */
  public void afterSync(
      SyncContext context,
      Rendering head,
      SyncTarget target,
      ResultRecorder result,
      SyncSummary summary) {
    if (summary.blocker() == null || attempts.in(AttemptProgress.Phase.PROMOTING).isEmpty()) {
      attempts.recordActivity();
    }
    ApplicationSpec.Promotion settings = context.run.spec().promotion();
    if (settings == null) {
      return;
    }
    HookRunner.Pending hook = summary.hooks().pending();
    boolean open =
        summary.blocker() == null && (hook == null || hook.phase() != Hook.Phase.PRE_SYNC);
    CanaryAttempt attempt = state().attempt();
    if (attempt != null) {
      switch (attempt.progress().phase()) {
        case RUNNING -> applyCanary(context, attempt, target, result);
        case PROMOTING -> promote(context, attempt, result, summary, attempt.revision().is(head));
        case WITHDRAWING -> {}
      }
    } else if (open && target.heldBecause() == null) {
      becomeStable(context, head, target.plan());
    } else if (open && state().rejected() == null && fault().isEmpty()) {
      begin(context, head, target.shown(), settings);
    }
  }

  /** Updates the Rollouts and adds the canary to the report. Every reconcile ends with this. */
  public Report finish(Run<ApplicationSpec, ?, ?> run, Report sync) {
    attempts.updateRollouts(run);
    Report report = sync;
    Obstacle fault = fault().orElse(null);
    if (fault != null && sync.readiness().holds()) {
      report =
          Report.waiting(ApplicationPhases.FAILED, fault)
              .withDetails(requireNonNull(sync.details()));
    }
    return new CanaryReports(name, run.spec().clusterRef(), state()).amend(report);
  }

  private SyncTarget syncDirectly(Rendering head, SyncPlan plan) {
    plans.trim(plan);
    if (state().held() != null) {
      attempts.setState(state().withHeld(null));
      inventory.renewRound(inventory.tracker.trigger());
    }
    return SyncTarget.whole(head, plan, inventory);
  }

  /**
   * A revision becomes stable once its Deployments are applied, so that there is something to fall
   * back on.
   */
  private void becomeStable(SyncContext context, Rendering head, SyncPlan plan) {
    SourceRevision last = state().stable();
    if ((last == null || !last.is(head))
        && StableDeployment.in(plan).stream().allMatch(this::applied)) {
      SourceRevision next = SourceRevision.of(head, context.run.spec());
      attempts.setState(state().withStable(next));
      stable.keep(next, head);
      candidate = null;
    }
  }

  private boolean applied(Item item) {
    OwnedObject owned = inventory.find(item.id());
    return owned != null && owned.digest().equals(item.manifest().digest());
  }

  private void begin(
      SyncContext context, Rendering head, Rendering base, ApplicationSpec.Promotion settings) {
    CanaryManifests manifests = requireNonNull(candidate).manifests();
    List<StableDeployment> workloads =
        manifests.workloads(
            id -> LiveCanary.scaledByOthers(context, id),
            id ->
                context
                    .read(StableDeployment.TYPE, id)
                    .map(live -> ReplicaSplit.Pods.of(live).wanted())
                    .orElse(1));
    CanaryAttempt attempt =
        new CanaryAttempt(
            attempts.names(),
            SourceRevision.of(head, context.run.spec()),
            base.revision(),
            settings,
            workloads,
            manifests.route().orElse(null),
            AttemptProgress.START,
            null);
    attempts.setState(state().withNextNumber().withAttempt(attempt));
  }

  private SyncTarget running(
      SyncContext context, CanaryAttempt attempt, CandidateRevision next, StableTargets targets) {
    Instant now = Instant.now();
    LiveCanary canary = new LiveCanary(context, attempt);
    AttemptProgress last = attempt.progress();
    Wanted step =
        new ChildRollouts(context.run)
            .status(attempt)
            .map(RolloutStatus::wanted)
            .orElse(last.wanted());
    AttemptProgress progress;
    if (!next.manifests().covers(attempt.workloads())) {
      progress =
          last.ending(RolloutSpec.Cause.SUPERSEDED, "Other Deployments need a canary now", now);
    } else {
      progress = step == null ? last : canary.advance(step, targets.stablePlan, now);
    }
    attempts.update(context.run, attempt, progress);
    // Watches do not report this run's own writes, so ask for the run that checks them.
    if (progress.phase() != last.phase() || !Objects.equals(progress.carried(), last.carried())) {
      waker.run();
    }
    if (progress.phase() != AttemptProgress.Phase.RUNNING) {
      return targets.frozen();
    }
    List<Item> trafficObjects = canary.trafficObjects(targets.stablePlan, progress);
    List<Item> objects = canary.canary(next.manifests(), progress);
    context.markTrafficObjects(trafficObjects, objects);
    return targets.withCanary(next.added(), trafficObjects, objects);
  }

  private void applyCanary(
      SyncContext context, CanaryAttempt attempt, SyncTarget target, ResultRecorder result) {
    String namespace = target.shown().targetNamespace();
    WaveApplier.Findings found =
        new WaveApplier(context, SyncPlan.of(target.canary()), result, namespace, null).run();
    AttemptProgress progress = attempt.progress();
    if (found.refused()) {
      String why =
          "The cluster refuses the canary: "
              + SyncSummary.firstOf(found.describe(ObjectStatus.State.FAILED));
      attempts.update(
          context.run, attempt, progress.ending(RolloutSpec.Cause.FAILED, why, Instant.now()));
      waker.run();
    } else {
      found.statuses().stream()
          .filter(status -> !status.delivered())
          .findFirst()
          .map(ObjectStatus::describe)
          .ifPresent(wait -> attempts.update(context.run, attempt, progress.withWaitingFor(wait)));
    }
  }

  /**
   * Syncs the promoted revision, or the previous one after a revert, while the canary keeps its
   * traffic.
   */
  private SyncTarget promoting(SyncContext context, CanaryAttempt attempt, StableTargets targets) {
    SyncPlan plan = targets.stablePlan;
    attempts.setState(state().withAttempt(attempt.sizedBy(plan)));
    LiveCanary canary = new LiveCanary(context, attempt);
    Wanted carried = attempt.progress().carried();
    boolean alone = carried != null && canary.onlyCanaryServesRoute();
    List<Item> route =
        canary
            .split(plan, alone ? new Wanted(requireNonNull(carried).step(), 100, false) : carried)
            .stream()
            .toList();
    if (alone) {
      context.markTrafficObjects(route, List.of());
    }
    if (attempt.progress().ended() != null) {
      return targets.frozen(route);
    }
    // Hold the post-sync hooks, which would otherwise run against Pods with the old config.
    String restarting =
        canary.restartPending() ? "stable has not restarted with its new config" : null;
    List<OwnedObject> undeclared =
        Pruner.undeclared(inventory, plan.ids()).stream()
            .filter(owned -> !attempt.names().made(owned.id()))
            .toList();
    SyncPlan all = merged(route, plan.items(), plan.hooks());
    return new SyncTarget(targets.shown, targets.shown, all, undeclared, List.of(), restarting);
  }

  /**
   * Withdraws the canary once stable serves. A newer revision waits for no more than that, since it
   * may be the fix.
   */
  private void promote(
      SyncContext context,
      CanaryAttempt attempt,
      ResultRecorder result,
      SyncSummary summary,
      boolean newest) {
    Instant now = Instant.now();
    AttemptProgress progress = attempt.progress();
    LiveCanary canary = new LiveCanary(context, attempt);
    List<ObjectStatus> statuses = summary.applied().statuses();
    Optional<String> wait = canary.promote(statuses, result, newest);
    boolean serves = canary.stableServes(statuses);
    Duration timeout = context.run.spec().sync().timeout();
    boolean overdue = summary.blocker() == null && progress.overdue(timeout, now);
    boolean mayRevert =
        summary.blocker() == null && progress.ended() == null && attempt.replaced() != null;
    String lag = wait.orElse("stable has no such Pod available yet");
    if (serves && (wait.isEmpty() || overdue)) {
      attempts.update(
          context.run, attempt, progress.entering(AttemptProgress.Phase.WITHDRAWING, now));
    } else if (!serves && mayRevert && !newest) {
      String why = "The canary passed, but another revision came before stable ran it";
      attempts.revert(context.run, attempt, RolloutSpec.Cause.SUPERSEDED, why);
    } else if (!serves && mayRevert && overdue) {
      String why =
          "The canary passed, but stable did not run it within %s: %s"
              .formatted(Durations.format(timeout), lag);
      attempts.revert(context.run, attempt, RolloutSpec.Cause.FAILED, why);
    } else {
      attempts.update(context.run, attempt, progress.withWaitingFor(lag));
      return;
    }
    waker.run();
  }

  /** The result's trigger, if no new round has set one. */
  public Optional<String> trigger(SyncTarget target) {
    if (attempts.in(AttemptProgress.Phase.PROMOTING).isPresent()) {
      return Optional.of(PROMOTION);
    }
    return target.canary().isEmpty() ? Optional.empty() : Optional.of(CANARY);
  }

  private CandidateRevision candidate(SyncContext context, SyncPlan stablePlan, SyncPlan head) {
    CandidateRevision.Inputs inputs =
        CandidateRevision.Inputs.of(stablePlan, head, attempts.names(), context.run.spec());
    if (candidate == null || !candidate.inputs().equals(inputs)) {
      candidate = CandidateRevision.of(inputs, inventory, context.view);
      dryRunPassed = false;
      refusal = Optional.empty();
    }
    return candidate;
  }

  private CanaryProgress state() {
    return attempts.state();
  }

  /** Of two items with the same id, the earlier wins. */
  private static SyncPlan merged(List<Item> trafficObjects, List<Item> objects, List<Item> hooks) {
    Map<ObjectId, Item> items = new HashMap<>();
    Stream.of(trafficObjects, objects, hooks)
        .flatMap(List::stream)
        .forEach(item -> items.putIfAbsent(item.id(), item));
    return SyncPlan.of(items.values());
  }

  /** Builds the targets that sync the stable revision in place of the source's. */
  private final class StableTargets {
    private final Rendering head;
    private final SyncPlan headPlan;
    private final Rendering shown;
    private final SyncPlan stablePlan;

    StableTargets(Rendering head, SyncPlan headPlan, Rendering shown, SyncPlan stablePlan) {
      this.head = head;
      this.headPlan = headPlan;
      this.shown = shown;
      this.stablePlan = stablePlan;
    }

    /** Prunes nothing, since the next canary may need the objects that the last one added. */
    SyncTarget frozen() {
      return frozen(List.of());
    }

    SyncTarget frozen(List<Item> trafficObjects) {
      return build(merged(trafficObjects, stablePlan.items(), List.of()), List.of(), List.of());
    }

    SyncTarget stableAlone() {
      SyncPlan plan = SyncPlan.of(stablePlan.items());
      return build(plan, undeclared(plan), List.of());
    }

    SyncTarget withCanary(List<Item> added, List<Item> trafficObjects, List<Item> canary) {
      SyncPlan plan =
          merged(
              trafficObjects,
              Stream.concat(stablePlan.items().stream(), added.stream()).toList(),
              headPlan.hooks());
      return build(plan, undeclared(plan), canary);
    }

    private SyncTarget build(SyncPlan plan, List<OwnedObject> undeclared, List<Item> canary) {
      attempts.setState(state().withHeld(head.revision()));
      return new SyncTarget(head, shown, plan, undeclared, canary, "the revision is not promoted");
    }

    /** Objects of either revision's hooks are not pruned, since they may be in use. */
    private List<OwnedObject> undeclared(SyncPlan plan) {
      Set<ObjectId> hooks =
          Stream.concat(stablePlan.hooks().stream(), headPlan.hooks().stream())
              .map(Item::id)
              .collect(toSet());
      CanaryNames names = attempts.names();
      return Pruner.undeclared(inventory, plan.ids()).stream()
          .filter(owned -> !hooks.contains(owned.id()) && !names.made(owned.id()))
          .toList();
    }
  }
}
