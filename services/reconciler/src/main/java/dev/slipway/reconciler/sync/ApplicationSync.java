package dev.slipway.reconciler.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.kube.Access;
import dev.slipway.common.loop.Report;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Action;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.model.kinds.ApplicationStatus;
import dev.slipway.model.kinds.ApplicationStatus.SyncState;
import dev.slipway.reconciler.Obstacle;
import dev.slipway.reconciler.cluster.ApiFailure;
import dev.slipway.reconciler.cluster.ClusterViews;
import dev.slipway.reconciler.cluster.Subscriptions;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.plan.KeptPlan;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.source.SourceFollower;
import dev.slipway.reconciler.source.SourceFollower.Reading;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One Application between its runs. Runs come one at a time. */
public final class ApplicationSync {
  private static final String NEW_COMMIT = "commit";

  private final String name;
  private final Neighbours.Member self;
  private final Inventory inventory;
  private final SourceFollower source;
  private final Rollbacks rollbacks;
  private final Canaries canaries;
  private final ClusterViews views;
  private final KeptPlan plans = new KeptPlan();
  private @Nullable Rendering planned;
  private @Nullable ClusterId watched;

  ApplicationSync(
      String name,
      Neighbours.Member self,
      Inventory inventory,
      SourceFollower source,
      Rollbacks rollbacks,
      Canaries canaries,
      ClusterViews views) {
    this.name = name;
    this.self = self;
    this.inventory = inventory;
    this.source = source;
    this.rollbacks = rollbacks;
    this.canaries = canaries;
    this.views = views;
  }

  public Report reconcile(RunContext context) {
    if (context.syncRequested()) {
      askForSync(context);
    }
    boolean askAgain = self.beginsToLook() || context.syncRequested();
    try {
      Reading head = source.read(context.spec(), context::access, askAgain);
      for (Action action : context.actions()) {
        if (action.verb() == Action.Verb.ROLLBACK) {
          rollbacks
              .request(context.spec(), head, action.target())
              .ifPresent(why -> context.refuse(action, why));
        } else if (action.verb() == Action.Verb.RETRY) {
          canaries.attempts.retry().ifPresent(why -> context.refuse(action, why));
        }
      }
      Reading reading = rollbacks.override(context, head);
      canaries.attempts.settle(context, reading, access -> pass(context, access));
      Report report = canaries.finish(context, follow(context, reading));
      if (!head.fetching() && !reading.fetching()) {
        boolean declaresHead =
            head.obstacle() == null && planned != null && planned.equals(head.rendering());
        self.answered(context.generation(), inventory.round().revision(), declaresHead);
      }
      return rollbacks.annotate(report, head).recheckAfter(reading.recheck());
    } finally {
      inventory.takeChanges().ifPresent(context::noteProgress);
    }
  }

  /** Deletes what the Application owns. It needs no source. */
  public Report cleanUp(RunContext context) {
    try {
      // First, or a route or a Deployment that is kept would stay as the canary left it.
      canaries.attempts.settle(context, null, access -> pass(context, access));
      return new Removal(name, context, inventory, access -> pass(context, access)).run();
    } finally {
      inventory.takeChanges().ifPresent(context::noteProgress);
    }
  }

  /** Ends its watches, and changes nothing in the cluster. */
  public void close() {
    stopWatching();
    self.leave();
  }

  private void askForSync(RunContext context) {
    List<String> only = selectionOf(context.actions());
    if (only.isEmpty() || context.spec().promotion() == null) {
      inventory.askForSync();
      inventory.journal.askOnly(only);
      return;
    }
    context.actions().stream()
        .filter(action -> action.verb() == Action.Verb.SYNC)
        .forEach(
            action ->
                context.refuse(
                    action,
                    "spec.promotion lets a revision through as a whole; sync without --only"));
  }

  /** Of several requests, one for everything wins. */
  private static List<String> selectionOf(List<Action> actions) {
    List<Action> syncs =
        actions.stream().filter(action -> action.verb() == Action.Verb.SYNC).toList();
    return syncs.stream().anyMatch(sync -> sync.only().isEmpty())
        ? List.of()
        : syncs.stream().flatMap(sync -> sync.only().stream()).distinct().toList();
  }

  private Report follow(RunContext context, Reading reading) {
    Rendering rendering = reading.rendering();
    if (rendering == null) {
      return sourceReport(reading).withDetails(outOfSync());
    }
    Access access = context.access();
    if (access instanceof Access.Denied denied) {
      stopWatching();
      return withoutCluster(context, reading, rendering, denied);
    }
    Access.Granted granted = (Access.Granted) access;
    Pass pass = pass(context, granted);
    Stage stage;
    try {
      Plan plan = plans.of(rendering, manifest -> namespaced(pass, manifest));
      self.declare(plan.ids());
      planned = rendering;
      stage = canaries.stage(pass, rendering, plan);
    } catch (Canaries.Blocked blocked) {
      return blocked.report.withDetails(outOfSync());
    } catch (ApiFailure lost) {
      return withoutCluster(context, reading, rendering, denial(context, lost))
          .recheckAfter(Verdict.LOOK_AGAIN);
    } catch (SourceFault fault) {
      return fault.obstacle().report(Verdict.FAILED).withDetails(outOfSync());
    }
    Account account = new Account(context, stage.objects(), stage.shown().revision());
    try {
      if (reading.obstacle() == null) {
        beginRound(stage.round(), granted.clusterUid(), account);
      }
      canaries.trigger(stage).ifPresent(account::because);
      return sync(pass, reading, rendering, stage, account);
    } catch (ApiFailure lost) {
      Access.Denied denied = denial(context, lost);
      account.restNotAttempted(denied.cause(), denied.message());
      return denied.report(Verdict.WAITING).withDetails(unknown()).recheckAfter(Verdict.LOOK_AGAIN);
    } catch (Pass.Superseded e) {
      account.restNotAttempted(Reason.FILTERED, "a newer spec took over");
      return Report.retrying(
          Verdict.SYNCING,
          "Superseded",
          "A newer spec takes over",
          "Nothing; its sync starts at once.");
    } finally {
      if (!reading.fetching()) {
        account.openIfNews(inventory);
      }
      account.close();
    }
  }

  private void beginRound(Rendering rendering, String clusterUid, Account account) {
    Progress.Round last = inventory.round();
    String cause = null;
    if (inventory.journal.rollback() != null && !last.revision().equals(rendering.revision())) {
      cause = Action.Verb.ROLLBACK.wireName();
    } else if (inventory.syncAsked()) {
      cause = Action.Verb.SYNC.wireName();
    } else if (!last.sourceKey().equals(rendering.sourceKey())) {
      cause = Trigger.SPEC.wireName();
    } else if (!last.revision().equals(rendering.revision())) {
      cause = NEW_COMMIT;
    }
    if (inventory.beginRound(
        rendering, clusterUid, requireNonNullElse(cause, Trigger.SPEC.wireName()))) {
      inventory.journal.checkSelection(account.planned());
      Optional.ofNullable(cause).ifPresent(account::because);
      account.open();
    }
  }

  private Report sync(Pass pass, Reading reading, Rendering head, Stage stage, Account account) {
    RunContext context = pass.context;
    Obstacle gate =
        Optional.ofNullable(reading.obstacle()).or(context::unmetDependency).orElse(null);
    Verdict verdict = new Steps(pass, stage, account).run(name, stage.undeclared(), gate);
    canaries.afterSync(pass, head, stage, account, verdict);
    pass.kinds.dropUnused();
    // The fetch after a restart is routine, and no reason for a Ready Application to stop being so.
    boolean routine = reading.fetching() && context.wasReady() && !inventory.syncAsked();
    boolean current = reading.obstacle() == null || routine;
    return (current ? verdict.report() : sourceReport(reading))
        .withDetails(
            verdict.status(stage.shown().revision(), current, inventory.journal.history()));
  }

  private Report withoutCluster(
      RunContext context, Reading reading, Rendering rendering, Access.Denied denied) {
    Account account =
        new Account(
            context, List.copyOf(Plan.withoutCluster(rendering).ids()), rendering.revision());
    account.restNotAttempted(denied.cause(), denied.message());
    if (context.syncRequested()) {
      account.open();
    }
    account.openIfNews(inventory);
    account.close();
    boolean sourceIsBroken = reading.obstacle() != null && !reading.fetching();
    return (sourceIsBroken ? sourceReport(reading) : denied.report(Verdict.WAITING))
        .withDetails(unknown());
  }

  private void stopWatching() {
    if (watched != null) {
      views.leave(watched, self.owner);
    }
  }

  private Pass pass(RunContext context, Access.Granted access) {
    watched = access.cluster();
    return new Pass(context, self, inventory, views, access);
  }

  private ApplicationStatus outOfSync() {
    return new ApplicationStatus(
        lastRevision(), SyncState.OUT_OF_SYNC, null, inventory.journal.history());
  }

  /** Nothing is claimed of a cluster that cannot be seen. */
  private ApplicationStatus unknown() {
    return new ApplicationStatus(lastRevision(), null, null, inventory.journal.history());
  }

  private @Nullable String lastRevision() {
    String revision = inventory.round().revision();
    return revision.isEmpty() ? null : revision;
  }

  static Optional<Boolean> namespaced(Pass pass, Manifest manifest) {
    return pass.kinds.of(manifest.apiVersion(), manifest.kind())
            instanceof Subscriptions.Watched kind
        ? Optional.of(kind.watch().type().namespaced())
        : Optional.empty();
  }

  private static Access.Denied denial(RunContext context, ApiFailure failure) {
    return failure.asDenial(context.spec().clusterRef());
  }

  private static Report sourceReport(Reading reading) {
    return requireNonNull(reading.obstacle())
        .report(reading.fetching() ? Verdict.SYNCING : Verdict.FAILED);
  }
}
