package dev.slipway.reconciler.engine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.apply.Outcome;
import dev.slipway.reconciler.canary.model.Attempt;
import dev.slipway.reconciler.hooks.HookReports;
import dev.slipway.reconciler.hooks.Hooks;
import dev.slipway.reconciler.manifest.Hook.Phase;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.prune.Handover;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.Journal;
import dev.slipway.reconciler.status.Phases;
import dev.slipway.reconciler.sync.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of an Application that is being deleted: approval, hooks, its objects, and hooks again.
 */
final class Removal {
  private static final String DELETING = "Deleting";

  private final String name;
  private final RunContext context;
  private final Inventory inventory;
  private final Journal journal;
  private final Function<ClusterAccess.Granted, Pass> connect;
  private final Function<Pass, Plan> planner;
  private Hooks.@Nullable Pending pending;

  /**
   * {@code planner} is asked only if there are hooks, and throws {@link SourceFault} if it cannot.
   */
  Removal(
      String name,
      RunContext context,
      Inventory inventory,
      Function<ClusterAccess.Granted, Pass> connect,
      Function<Pass, Plan> planner) {
    this.name = name;
    this.context = context;
    this.inventory = inventory;
    this.journal = inventory.journal;
    this.connect = connect;
    this.planner = planner;
  }

  Report run() {
    if (inventory.all().isEmpty()
        && (journal.renderings.history().isEmpty()
            || !journal.renderings.hasDeleteHooks(Phase.POST_DELETE))) {
      return Report.deleted();
    }
    if (context.syncRequested()) {
      journal.retryHooks();
    }
    Account account = accountFor(Plan.of(List.of()));
    try {
      ClusterAccess access = context.access();
      if (!(access instanceof ClusterAccess.Granted granted)) {
        return withoutCluster((ClusterAccess.Denied) access, account);
      }
      Pass pass = connect.apply(granted);
      Plan hooks = hooks(pass);
      account = accountFor(hooks);
      return remove(pass, hooks, account);
    } catch (ApiFailure lost) {
      return withoutCluster(ClusterAccess.Denied.of(lost, context.spec().clusterRef()), account);
    } catch (SourceFault fault) {
      account.restNotAttempted(
          Outcome.Reason.DEPENDENCY_FAILED, "the hooks of the deletion come first");
      return Report.waiting(
              DELETING,
              fault.obstacle().reason(),
              "The source has hooks for its deletion. " + fault.obstacle().message(),
              orphanAdvice())
          .recheckAfter(Phases.LOOK_AGAIN);
    } catch (Pass.Superseded e) {
      account.restNotAttempted(Outcome.Reason.FILTERED, "another run took over");
      return Report.retrying(
          DELETING, "Superseded", "Another run takes over", "Nothing; it starts at once.");
    } finally {
      account.openIfNews(inventory);
      account.close();
    }
  }

  private Plan hooks(Pass pass) {
    List<Phase> phases =
        Stream.of(Phase.PRE_DELETE, Phase.POST_DELETE)
            .filter(journal.renderings::hasDeleteHooks)
            .toList();
    return Plan.of(
        phases.isEmpty()
            ? List.of()
            : planner.apply(pass).hooks().stream()
                .filter(
                    item ->
                        phases.stream()
                            .anyMatch(phase -> item.isDue(phase, journal.renderings.occasion())))
                .toList());
  }

  private Account accountFor(Plan hooks) {
    Stream<ObjectId> owned = Pruner.undeclared(inventory, Set.of()).stream().map(Owned::id);
    return new Account(
        context,
        Stream.concat(owned, hooks.ids().stream()).distinct().toList(),
        inventory.round().revision());
  }

  private Report remove(Pass pass, Plan plan, Account account) {
    Attempt canary = journal.canaries().attempt();
    if (canary != null) {
      account.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, "the canary is taken away first");
      return Report.waiting(
              DELETING,
              "WithdrawingCanary",
              "The canary is taken away first: " + canary.course().waitingFor(),
              orphanAdvice())
          .recheckAfter(Phases.LOOK_AGAIN);
    }
    String namespace = context.spec().targetNamespace();
    Hooks hooks = new Hooks(pass, plan, account, namespace);
    // The hooks' own objects go last, in a run that has no hooks left.
    Handover.Rest rest =
        new Handover(pass, account).ofEverything(Pruner.undeclared(inventory, plan.ids()));
    Pruner.Findings left =
        new Pruner(pass, account).deleteAll(rest, namespace, () -> finish(hooks, Phase.PRE_DELETE));
    if (left.equals(Pruner.Findings.NONE) && pending == null) {
      var unused = finish(hooks, Phase.POST_DELETE);
    }
    account.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, "its turn has not come");
    if (!left.failures().isEmpty()) {
      return Report.retrying(
          DELETING, "PruneFailed", Verdict.firstOf(left.failures()), orphanAdvice());
    }
    if (left.awaited() != null) {
      return Verdict.awaiting(DELETING, left.awaited());
    }
    if (left.held() != null) {
      return Verdict.held(name, left.held(), orphanAdvice());
    }
    if (left.lingering() != null) {
      return Verdict.lingering(DELETING, left.lingering(), orphanAdvice());
    }
    return new HookReports(name, pending, null, context.spec().sync().timeout())
        .report()
        .map(this::whileDeleting)
        .orElseGet(
            () ->
                plan.ids().isEmpty()
                    ? Report.deleted()
                    : Report.waiting(
                            DELETING,
                            "RemovingHooks",
                            "Its hooks have run, and go next",
                            "Nothing.")
                        .recheckAfter(Duration.ZERO));
  }

  /** Returns whether the phase is over. */
  private boolean finish(Hooks hooks, Phase phase) {
    if (journal.renderings.hasDeleteHooks(phase)) {
      pending = hooks.run(phase, Outcome.Reason.DEPENDENCY_FAILED, null).orElse(null);
    }
    if (pending == null) {
      journal.renderings.dropDeleteHooks(phase);
    }
    return pending == null;
  }

  private Report whileDeleting(Report hook) {
    Report.Fact fact = hook.readiness();
    String advice =
        "Look at it with kubectl describe and kubectl logs. If it has failed, slipway sync runs it again. "
            + orphanAdvice();
    return Report.waiting(DELETING, fact.reason(), fact.message(), advice)
        .recheckAfter(Phases.LOOK_AGAIN);
  }

  private Report withoutCluster(ClusterAccess.Denied denied, Account account) {
    account.restNotAttempted(denied.cause(), denied.message());
    return Report.waiting(
            DELETING,
            denied.reason(),
            "Its objects cannot be deleted. " + denied.message(),
            "Bring the cluster back. " + orphanAdvice())
        .recheckAfter(Phases.LOOK_AGAIN);
  }

  private String orphanAdvice() {
    return "To leave the objects where they are, run: slipway delete application "
        + name
        + " --orphan";
  }
}
