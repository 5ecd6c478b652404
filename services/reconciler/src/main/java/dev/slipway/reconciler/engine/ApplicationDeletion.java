package dev.slipway.reconciler.engine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.canary.model.CanaryAttempt;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.hooks.HookReports;
import dev.slipway.reconciler.hooks.HookRunner;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.prune.OwnershipTransfer;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.render.manifest.Hook.Phase;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.RevisionHistory;
import dev.slipway.reconciler.status.ApplicationPhases;
import dev.slipway.reconciler.status.ApplicationReason;
import dev.slipway.reconciler.status.CanaryReason;
import dev.slipway.reconciler.sync.DegradedObjects;
import dev.slipway.reconciler.sync.SyncSummary;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of an Application's deletion: approval, pre-delete hooks, its objects, then post-delete
 * hooks.
 */
final class ApplicationDeletion {
  private static final String DELETING = "Deleting";

  private final String name;
  private final Run<ApplicationSpec, ?, ApplicationProgress> run;
  private final Inventory inventory;

  private final RevisionHistory revisions;
  private final Function<ClusterAccess.Granted, SyncContext> connect;
  private final Function<SyncContext, SyncPlan> planner;
  private HookRunner.@Nullable Pending pending;

  /** {@code planner} is called only if there are hooks. It may throw {@link SourceException}. */
  ApplicationDeletion(
      Run<ApplicationSpec, ?, ApplicationProgress> run,
      Inventory inventory,
      Function<ClusterAccess.Granted, SyncContext> connect,
      Function<SyncContext, SyncPlan> planner) {
    this.name = run.key().name();
    this.run = run;
    this.inventory = inventory;

    this.revisions = inventory.revisions;
    this.connect = connect;
    this.planner = planner;
  }

  Report run(Supplier<ClusterAccess> cluster) {
    if (inventory.all().isEmpty()
        && (revisions.history().isEmpty()
            || !revisions.deleteHooks().contains(Phase.POST_DELETE))) {
      return Report.deleted();
    }
    if (run.syncRequested()) {
      inventory.tracker.retryHooks();
    }
    List<ApplyRef> owned =
        Pruner.undeclared(inventory, Set.of()).stream().map(each -> each.id().ref()).toList();
    ResultRecorder result = run.plan(owned).atRevision(inventory.round().revision());
    try {
      ClusterAccess access = cluster.get();
      if (!(access instanceof ClusterAccess.Granted granted)) {
        return withoutCluster((ClusterAccess.Denied) access, result);
      }
      SyncContext context = connect.apply(granted);
      SyncPlan hooks = hooks(context);
      hooks.ids().forEach(id -> result.expect(id.ref()));
      return remove(context, hooks, result);
    } catch (ApiFailure lost) {
      return withoutCluster(ClusterAccess.Denied.of(lost, run.spec().clusterRef()), result);
    } catch (SourceException fault) {
      result.restNotAttempted(
          Outcome.Reason.DEPENDENCY_FAILED, "the hooks of the deletion come first");
      Obstacle cause = fault.obstacle();
      return blocked(
          cause.withMessage("The source has hooks for its deletion. " + cause.message()), "");
    } catch (SyncContext.Superseded e) {
      result.restNotAttempted(Outcome.Reason.FILTERED, "another run took over");
      return Report.retrying(
          DELETING,
          ApplicationReason.SUPERSEDED
              .because("Another run takes over")
              .withAdvice("Nothing; it starts at once."));
    }
  }

  private SyncPlan hooks(SyncContext context) {
    Set<Phase> phases = revisions.deleteHooks();
    List<SyncPlan.Item> hooks = phases.isEmpty() ? List.of() : planner.apply(context).hooks();
    return SyncPlan.of(
        hooks.stream()
            .filter(
                item -> phases.stream().anyMatch(phase -> item.isDue(phase, revisions.occasion())))
            .toList());
  }

  private Report remove(SyncContext context, SyncPlan plan, ResultRecorder result) {
    CanaryAttempt canary = inventory.tracker.canaries().attempt();
    if (canary != null) {
      result.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, "the canary is taken away first");
      String message = "The canary is taken away first: " + canary.progress().waitingFor();
      return blocked(CanaryReason.WITHDRAWING_CANARY.because(message), "");
    }
    String namespace = run.spec().targetNamespace();
    HookRunner hooks = new HookRunner(context, plan, result, namespace);
    // The hooks' own objects are deleted last, by a later run.
    OwnershipTransfer.Remainder rest =
        new OwnershipTransfer(context, result)
            .ofEverything(Pruner.undeclared(inventory, plan.ids()));
    Pruner.Findings left =
        new Pruner(context, result)
            .deleteAll(rest, namespace, () -> finish(hooks, Phase.PRE_DELETE));
    if (left.equals(Pruner.Findings.NONE) && pending == null) {
      var unused = finish(hooks, Phase.POST_DELETE);
    }
    result.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, "its turn has not come");
    if (!left.failures().isEmpty()) {
      Obstacle failed =
          ApplicationReason.PRUNE_FAILED.because(SyncSummary.firstOf(left.failures()));
      return Report.retrying(DELETING, orOrphan(failed, ""));
    }
    if (left.awaited() != null) {
      return SyncSummary.awaiting(DELETING, left.awaited());
    }
    if (left.held() != null) {
      Obstacle held = ApplicationReason.PRUNE_HELD.because(left.held().summary());
      String approve = "To go ahead, run: slipway approve application " + name + ". ";
      return Report.waiting(ApplicationPhases.AWAITING_APPROVAL, orOrphan(held, approve))
          .holding(left.held());
    }
    if (left.terminating() != null) {
      Obstacle terminating = SyncSummary.terminating(left.terminating());
      return Report.waiting(DELETING, orOrphan(terminating, terminating.advice() + " "));
    }
    Obstacle hooksLeft =
        ApplicationReason.REMOVING_HOOKS.because("Its hooks have run, and go next");
    return new HookReports(name, pending, null, run.spec().sync().timeout())
        .report()
        .map(
            hook ->
                DegradedObjects.find(context, plan, List.of(), pending, List.of())
                    .amend(hook, name))
        .map(this::whileDeleting)
        .orElseGet(
            () ->
                plan.ids().isEmpty()
                    ? Report.deleted()
                    : Report.waiting(DELETING, hooksLeft).recheckAfter(Duration.ZERO));
  }

  /** Returns whether the phase is over. */
  private boolean finish(HookRunner hooks, Phase phase) {
    if (revisions.deleteHooks().contains(phase)) {
      pending = hooks.run(phase, Outcome.Reason.DEPENDENCY_FAILED, null).orElse(null);
    }
    if (pending == null) {
      revisions.dropDeleteHooks(phase);
    }
    return pending == null;
  }

  private Report whileDeleting(Report hook) {
    Report.Fact fact = hook.readiness();
    return blocked(
        new Obstacle(fact.reason(), fact.message(), ""),
        "Look at it with kubectl describe and kubectl logs. If it has failed, slipway sync runs it again. ");
  }

  private Report withoutCluster(ClusterAccess.Denied denied, ResultRecorder result) {
    result.restNotAttempted(denied.cause(), denied.message());
    String message = "Its objects cannot be deleted. " + denied.message();
    return blocked(denied.obstacle().withMessage(message), denied.obstacle().advice() + " ");
  }

  private Report blocked(Obstacle obstacle, String advice) {
    return Report.waiting(DELETING, orOrphan(obstacle, advice))
        .recheckAfter(ApplicationPhases.RECHECK);
  }

  /** Whatever blocks a deletion, {@code --orphan} is a way out. */
  private Obstacle orOrphan(Obstacle obstacle, String advice) {
    return obstacle.withAdvice(
        advice
            + "To leave the objects where they are, run: slipway delete application "
            + name
            + " --orphan");
  }
}
