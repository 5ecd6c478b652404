package dev.slipway.reconciler.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.table.ClusterId;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.Action;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.ApplicationStatus.SyncState;
import dev.slipway.reconciler.canary.Canaries;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plans;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Neighbours;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.source.SourceFollower;
import dev.slipway.reconciler.source.SourceFollower.Reading;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.Progress;
import dev.slipway.reconciler.status.Obstacle;
import dev.slipway.reconciler.status.Phases;
import dev.slipway.reconciler.sync.Stage;
import dev.slipway.reconciler.sync.Steps;
import dev.slipway.reconciler.sync.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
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
  private final Plans plans;
  private @Nullable Rendering planned;
  private @Nullable ClusterId watched;

  ApplicationSync(
      String name,
      Neighbours.Member self,
      Inventory inventory,
      SourceFollower source,
      Rollbacks rollbacks,
      Canaries canaries,
      Plans plans,
      ClusterViews views) {
    this.plans = plans;
    this.name = name;
    this.self = self;
    this.inventory = inventory;
    this.source = source;
    this.rollbacks = rollbacks;
    this.canaries = canaries;
    this.views = views;
  }

  public Report reconcile(RunContext context) {
    if (context.syncRequested() && !refusesToRegenerate(context)) {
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
      return rollbacks.annotate(report, head).pollAfter(reading.recheck());
    } finally {
      inventory.takeChanges().ifPresent(context::noteProgress);
    }
  }

  /** Deletes what the Application owns. It needs the source only for its hooks. */
  public Report cleanUp(RunContext context) {
    try {
      // First, or a route or a Deployment that is kept would stay as the canary left it.
      canaries.attempts.settle(context, null, access -> pass(context, access));
      return new Removal(name, context, inventory, access -> pass(context, access), this::lastPlan)
          .run();
    } finally {
      inventory.takeChanges().ifPresent(context::noteProgress);
    }
  }

  /** Ends its watches, fetches and programs, and changes nothing in the cluster. */
  public void close() {
    source.close();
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

  /**
   * Takes a request to regenerate, and returns whether there is nothing else, and it is refused.
   */
  private boolean refusesToRegenerate(RunContext context) {
    List<Action> asked =
        context.actions().stream()
            .filter(action -> action.verb() == Action.Verb.REGENERATE)
            .toList();
    if (asked.isEmpty()) {
      return false;
    }
    String why = whyNotRegenerate().orElse(null);
    if (why == null) {
      inventory.journal.renderings.regenerate();
      return false;
    }
    asked.forEach(action -> context.refuse(action, why));
    return context.actions().stream().noneMatch(action -> action.verb() == Action.Verb.SYNC);
  }

  private Optional<String> whyNotRegenerate() {
    if (inventory.journal.rollback() != null || inventory.journal.canaries().held() != null) {
      return Optional.of(
          "a rollback or a canary keeps it at an earlier revision; try again when it follows its source");
    }
    if (inventory.all().stream().noneMatch(Owned::generated)) {
      return Optional.of("none of its objects holds a value that a chart generates");
    }
    return Stream.ofNullable(planned)
        .flatMap(rendering -> rendering.manifests().stream())
        .filter(Manifest::fixesGenerated)
        .findFirst()
        .map(
            manifest ->
                "the generated value in "
                    + manifest
                    + " cannot be changed. To have the object made anew, annotate it slipway.dev/replace: \"true\"");
  }

  private Plan lastPlan(Pass pass) {
    if (planned == null) {
      Reading reading = source.read(pass.context.spec(), pass.context::access, false);
      planned = reading.rendering();
      if (planned == null) {
        Obstacle obstacle = requireNonNull(reading.obstacle());
        throw new SourceFault(obstacle.reason(), obstacle.message(), obstacle.advice());
      }
    }
    return pass.plan(plans, planned);
  }

  /** An Application that it depends on must be Ready on the very commit that it is to take. */
  private Optional<Obstacle> behindUpstream(RunContext context, Rendering rendering) {
    if (inventory.journal.rollback() != null) {
      return Optional.empty();
    }
    for (RunContext.Upstream other : context.upstream()) {
      boolean sameCommit = other.revision().equals(rendering.revision());
      if (!sameCommit) {
        self.catchUp(other, rendering.revision());
      }
      if (!sameCommit || !other.ready()) {
        return Optional.of(
            new Obstacle(
                "WaitingForDependency",
                "Waiting for Application "
                    + other.name()
                    + " to be Ready on the commit "
                    + rendering.revision(),
                "See what it waits for: slipway describe application " + other.name()));
      }
    }
    return Optional.empty();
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
    ClusterAccess access = context.access();
    if (access instanceof ClusterAccess.Denied denied) {
      stopWatching();
      return withoutCluster(context, reading, rendering, denied);
    }
    ClusterAccess.Granted granted = (ClusterAccess.Granted) access;
    Pass pass = pass(context, granted);
    Stage stage;
    try {
      Plan plan = pass.plan(plans, rendering);
      self.declare(plan.ids());
      planned = rendering;
      stage = canaries.stage(pass, rendering, plan);
    } catch (Canaries.Blocked blocked) {
      return blocked.report.withDetails(outOfSync());
    } catch (ApiFailure lost) {
      return withoutCluster(context, reading, rendering, denial(context, lost))
          .recheckAfter(Phases.LOOK_AGAIN);
    } catch (SourceFault fault) {
      return fault.obstacle().report(Phases.FAILED).withDetails(outOfSync());
    }
    Account account = new Account(context, stage.objects(), stage.shown().revision());
    try {
      Optional<Obstacle> upstream =
          reading.obstacle() == null ? behindUpstream(context, rendering) : Optional.empty();
      // Even a commit that changes nothing here is not taken early, since others may depend on
      // this.
      boolean stays =
          upstream.isPresent()
              && inventory.journal.renderings.isOf(rendering)
              && !inventory.syncAsked();
      if (reading.obstacle() == null && !stays) {
        beginRound(pass, stage, granted.clusterUid(), account);
      }
      canaries.trigger(stage).ifPresent(account::because);
      return sync(pass, reading, rendering, stage, account, upstream);
    } catch (ApiFailure lost) {
      ClusterAccess.Denied denied = denial(context, lost);
      account.restNotAttempted(denied.cause(), denied.message());
      return denied.report(Phases.WAITING).withDetails(unknown()).recheckAfter(Phases.LOOK_AGAIN);
    } catch (Pass.Superseded e) {
      account.restNotAttempted(Reason.FILTERED, "a newer spec took over");
      return Report.retrying(
          Phases.SYNCING,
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

  private void beginRound(Pass pass, Stage stage, String clusterUid, Account account) {
    Rendering rendering = stage.round();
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
    BooleanSupplier installed =
        () ->
            stage.plan().items().stream()
                .filter(item -> !item.id().isFoundation())
                .anyMatch(item -> pass.find(item).isPresent());
    if (inventory.beginRound(
        rendering, clusterUid, requireNonNullElse(cause, Trigger.SPEC.wireName()), installed)) {
      if (inventory.round().number() != last.number()) {
        inventory.journal.checkSelection(account.planned());
      }
      Optional.ofNullable(cause).ifPresent(account::because);
      account.open();
    }
  }

  private Report sync(
      Pass pass,
      Reading reading,
      Rendering head,
      Stage stage,
      Account account,
      Optional<Obstacle> upstream) {
    RunContext context = pass.context;
    Obstacle gate =
        Optional.ofNullable(reading.obstacle())
            .or(context::unmetDependency)
            .or(() -> upstream)
            .orElse(null);
    Verdict verdict = new Steps(pass, stage, account).run(name, stage.undeclared(), gate);
    canaries.afterSync(pass, head, stage, account, verdict);
    pass.kinds.dropUnused();
    // The fetch after a restart is routine, and no reason for a Ready Application to stop being so.
    boolean routine = reading.fetching() && context.wasReady() && !inventory.syncAsked();
    boolean current = reading.obstacle() == null || routine;
    return (current ? verdict.report() : sourceReport(reading))
        .withDetails(
            verdict.status(
                upstream.isPresent() && stage.heldBecause() == null
                    ? inventory.round().revision()
                    : stage.shown().revision(),
                current,
                inventory.journal.renderings.history()));
  }

  private Report withoutCluster(
      RunContext context, Reading reading, Rendering rendering, ClusterAccess.Denied denied) {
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
    return (sourceIsBroken ? sourceReport(reading) : denied.report(Phases.WAITING))
        .withDetails(unknown());
  }

  private void stopWatching() {
    if (watched != null) {
      views.leave(watched.toString(), self.owner.uid());
    }
  }

  private Pass pass(RunContext context, ClusterAccess.Granted access) {
    watched = access.cluster();
    return new Pass(context, self, inventory, views, access);
  }

  private ApplicationStatus outOfSync() {
    return new ApplicationStatus(
        lastRevision(), SyncState.OUT_OF_SYNC, null, inventory.journal.renderings.history());
  }

  /** Nothing is claimed of a cluster that cannot be seen. */
  private ApplicationStatus unknown() {
    return new ApplicationStatus(
        lastRevision(), null, null, inventory.journal.renderings.history());
  }

  private @Nullable String lastRevision() {
    String revision = inventory.round().revision();
    return revision.isEmpty() ? null : revision;
  }

  private static ClusterAccess.Denied denial(RunContext context, ApiFailure failure) {
    return ClusterAccess.Denied.of(failure, context.spec().clusterRef());
  }

  private static Report sourceReport(Reading reading) {
    return requireNonNull(reading.obstacle())
        .report(reading.fetching() ? Phases.SYNCING : Phases.FAILED);
  }
}
