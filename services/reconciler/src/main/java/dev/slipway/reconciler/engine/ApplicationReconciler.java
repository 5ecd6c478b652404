package dev.slipway.reconciler.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.queue.Trigger;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.Action;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.ApplicationStatus.SyncState;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.reconciler.canary.CanaryCoordinator;
import dev.slipway.reconciler.context.NeighbourRegistry;
import dev.slipway.reconciler.context.RelatedApplications;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.objects.ObjectReporter;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.PlanCache;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.SourceFollower;
import dev.slipway.reconciler.render.SourceFollower.SourceStatus;
import dev.slipway.reconciler.render.SourceRenderer;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.status.ApplicationPhases;
import dev.slipway.reconciler.status.ApplicationReason;
import dev.slipway.reconciler.sync.SyncSequence;
import dev.slipway.reconciler.sync.SyncSummary;
import dev.slipway.reconciler.sync.SyncTarget;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reconciles one Application, and keeps its state between runs. Runs never overlap. */
public final class ApplicationReconciler {
  private static final String NEW_COMMIT = "commit";

  private final String name;
  private final NeighbourRegistry.Registration self;
  private final Inventory inventory;
  private final SourceFollower source;
  private final ManualRollback rollbacks;
  private final ManualSync manual;
  private final CanaryCoordinator canaries;
  private final ClusterViews views;
  private final PlanCache plans = new PlanCache();
  private @Nullable Rendering planned;

  /** Null unless the run under way has seen the objects. */
  private @Nullable ObjectReporter seen;

  /** What the last run that ended has seen. */
  private volatile @Nullable ObjectReporter objects;

  private @Nullable ClusterView watched;

  ApplicationReconciler(
      Run<ApplicationSpec, ApplicationStatus, ApplicationProgress> firstRun,
      Supplier<ClusterAccess> access,
      SourceRenderer sources,
      ClusterViews views,
      NeighbourRegistry neighbours) {
    ResourceKey key = firstRun.key();
    String uid = firstRun.metadata().uid();
    Runnable waker = firstRun.waker();
    ApplicationProgress progress = firstRun.progress().orElse(ApplicationProgress.NONE);
    this.name = key.name();
    this.views = views;
    this.inventory = new Inventory(progress);
    this.source =
        sources.follow(key, inventory.revisions::installation, waker, SyncPlan::withoutCluster);
    // After a restore the stored revision may be outdated, and healing to it would undo a later
    // sync.
    boolean outdated =
        progress.isBehind(
            firstRun.resource().details().map(ApplicationStatus::history).orElse(List.of()));
    if (!outdated) {
      source.resume(
          firstRun.spec(), access, progress.round().sourceKey(), progress.round().revision());
    }
    this.self = neighbours.join(OwnerMark.of(key, uid), waker, firstRun.askedAt());
    this.rollbacks = new ManualRollback(key, sources, inventory, waker);
    this.manual = new ManualSync(key, sources, inventory, outdated, waker);
    this.canaries = new CanaryCoordinator(key, uid, inventory, sources, plans, waker);
  }

  public Report reconcile(
      Run<ApplicationSpec, ?, ApplicationProgress> run, Supplier<ClusterAccess> access) {
    if (run.syncRequested() && !refusesToRegenerate(run)) {
      askForSync(run);
    }
    seen = null;
    boolean neighbourAsks = self.takeFetchRequest();
    try {
      SourceStatus head =
          source.read(
              run.spec(),
              access,
              neighbourAsks || run.syncRequested(),
              neighbourAsks ? System.nanoTime() : run.askedAt());
      for (Action action : run.actions()) {
        if (action.verb() == Action.Verb.ROLLBACK) {
          rollbacks
              .request(run.spec(), head, action.target())
              .ifPresent(why -> run.refuse(action, why));
        } else if (action.verb() == Action.Verb.RETRY) {
          canaries.attempts.retry().ifPresent(why -> run.refuse(action, why));
        }
      }
      SourceStatus sourceStatus =
          manual.override(run.spec(), access, rollbacks.override(run.spec(), access, head));
      canaries.attempts.advance(run, access, sourceStatus, granted -> context(run, granted));
      Report report = canaries.finish(run, syncSource(run, access, sourceStatus));
      if (!head.fetching() && !sourceStatus.fetching()) {
        boolean declaresHead =
            head.obstacle() == null && planned != null && planned.equals(head.rendering());
        self.answered(run.metadata().generation(), inventory.round().revision(), declaresHead);
      }
      return withSourceRevision(rollbacks.annotate(manual.annotate(report), head), run.spec())
          .pollAfter(sourceStatus.recheck());
    } finally {
      objects = seen;
      inventory.noteChanges(run);
    }
  }

  /** Deletes what the Application owns. It needs the source only for its hooks. */
  public Report cleanUp(
      Run<ApplicationSpec, ?, ApplicationProgress> run, Supplier<ClusterAccess> access) {
    objects = null;
    Function<ClusterAccess.Granted, SyncContext> connect = granted -> context(run, granted);
    try {
      // End the canary first, or a route or Deployment that is kept would stay modified.
      canaries.attempts.advance(run, access, null, connect);
      return new ApplicationDeletion(run, inventory, connect, this::lastPlan).run(access);
    } finally {
      inventory.noteChanges(run);
    }
  }

  /** Empty if the last run did not get to the objects. It may be called from any thread. */
  public Optional<ObjectReport> objects() {
    return Optional.ofNullable(objects).map(reporter -> reporter.report(views));
  }

  public SourceFollower source() {
    return source;
  }

  /** Ends its watches, fetches and programs, and changes nothing in the cluster. */
  public void close() {
    source.close();
    stopWatching();
    self.leave();
  }

  /** A Ready status leaves it out, so that the fetch after a restart does not change it. */
  private Report withSourceRevision(Report report, ApplicationSpec spec) {
    if (!(report.details() instanceof ApplicationStatus status)) {
      return report;
    }
    Optional<String> newest =
        source
            .newestRevision(spec)
            .filter(found -> !report.readiness().holds() || !found.equals(status.revision()));
    return report.withDetails(status.withSourceRevision(newest.orElse(null)));
  }

  private void askForSync(Run<ApplicationSpec, ?, ?> run) {
    List<String> only = selectionOf(actions(run, Action.Verb.SYNC));
    if (only.isEmpty() || run.spec().promotion() == null) {
      inventory.askForSync();
      inventory.tracker.askOnly(only);
      return;
    }
    String why = "spec.promotion lets a revision through as a whole; sync without --only";
    actions(run, Action.Verb.SYNC).forEach(action -> run.refuse(action, why));
  }

  /**
   * Handles {@code sync --regenerate}. Returns true if it is refused and no plain sync was asked
   * for.
   */
  private boolean refusesToRegenerate(Run<?, ?, ?> run) {
    List<Action> asked = actions(run, Action.Verb.REGENERATE);
    if (asked.isEmpty()) {
      return false;
    }
    String why = whyNotRegenerate().orElse(null);
    if (why == null) {
      inventory.revisions.regenerate();
      return false;
    }
    asked.forEach(action -> run.refuse(action, why));
    return actions(run, Action.Verb.SYNC).isEmpty();
  }

  private Optional<String> whyNotRegenerate() {
    if (inventory.tracker.rollback() != null || inventory.tracker.canaries().held() != null) {
      return Optional.of(
          "a rollback or a canary keeps it at an earlier revision; try again when it follows its source");
    }
    if (inventory.all().stream().noneMatch(OwnedObject::generated)) {
      return Optional.of("none of its objects holds a value that a chart generates");
    }
    return Stream.ofNullable(planned)
        .flatMap(rendering -> rendering.manifests().stream())
        .filter(Manifest::hasImmutableGenerated)
        .findFirst()
        .map(
            manifest ->
                "the generated value in "
                    + manifest
                    + " cannot be changed. To have the object made anew, annotate it slipway.dev/replace: \"true\"");
  }

  private SyncPlan lastPlan(SyncContext context) {
    if (planned == null) {
      SourceStatus sourceStatus = source.read(context.run.spec(), () -> context.access, false);
      planned = sourceStatus.rendering();
      if (planned == null) {
        throw new SourceException(requireNonNull(sourceStatus.obstacle()));
      }
    }
    return context.plan(plans, planned);
  }

  /** Waits until each dependency on the same branch is Ready on this same commit. */
  private Optional<Obstacle> behindUpstream(SyncContext context, Rendering rendering) {
    if (inventory.tracker.rollback() != null) {
      return Optional.empty();
    }
    for (RelatedApplications.Upstream other : context.related.upstream()) {
      boolean sameCommit = other.revision().equals(rendering.revision());
      if (!sameCommit) {
        self.catchUp(other, rendering.revision());
      }
      if (!sameCommit || !other.ready()) {
        return Optional.of(
            ApplicationReason.WAITING_FOR_DEPENDENCY.because(
                "Waiting for Application %s to be Ready on the commit %s"
                    .formatted(other.name(), rendering.revision()),
                "application",
                other.name()));
      }
    }
    return Optional.empty();
  }

  private static Optional<Obstacle> unmetDependency(Run<ApplicationSpec, ?, ?> run) {
    for (ApplicationSpec.Dependency each : run.spec().dependsOn()) {
      String message = "Waiting for " + each.kind() + " " + each.name();
      Optional<Boolean> ready = run.isReady(Kinds.named(each.kind()).orElseThrow(), each.name());
      if (ready.isEmpty()) {
        return Optional.of(
            ApplicationReason.DEPENDENCY_NOT_FOUND.because(message + ", which does not exist"));
      }
      if (!ready.get()) {
        return Optional.of(
            ApplicationReason.WAITING_FOR_DEPENDENCY.because(
                message + " to be Ready", each.kind().toLowerCase(Locale.ROOT), each.name()));
      }
    }
    return Optional.empty();
  }

  /** The {@code --only} keys of all sync requests. A request without any selects everything. */
  private static List<String> selectionOf(List<Action> syncs) {
    return syncs.stream().anyMatch(sync -> sync.only().isEmpty())
        ? List.of()
        : syncs.stream().flatMap(sync -> sync.only().stream()).distinct().toList();
  }

  private static List<Action> actions(Run<?, ?, ?> run, Action.Verb verb) {
    return run.actions().stream().filter(action -> action.verb() == verb).toList();
  }

  private Report syncSource(
      Run<ApplicationSpec, ?, ApplicationProgress> run,
      Supplier<ClusterAccess> cluster,
      SourceStatus sourceStatus) {
    Rendering rendering = sourceStatus.rendering();
    if (rendering == null) {
      return sourceReport(sourceStatus).withDetails(outOfSync());
    }
    ClusterAccess access = cluster.get();
    if (access instanceof ClusterAccess.Denied denied) {
      stopWatching();
      return withoutCluster(run, sourceStatus, rendering, denied);
    }
    ClusterAccess.Granted granted = (ClusterAccess.Granted) access;
    SyncContext context = context(run, granted);
    SyncTarget target;
    try {
      SyncPlan plan = context.plan(plans, rendering);
      self.declare(plan.ids());
      planned = rendering;
      target = canaries.targetFor(context, rendering, plan);
    } catch (CanaryCoordinator.Blocked blocked) {
      return blocked.report.withDetails(outOfSync());
    } catch (ApiFailure lost) {
      return withoutCluster(run, sourceStatus, rendering, denial(run, lost))
          .recheckAfter(ApplicationPhases.RECHECK);
    } catch (SourceException fault) {
      return Report.waiting(ApplicationPhases.FAILED, fault.obstacle()).withDetails(outOfSync());
    }
    ResultRecorder result = resultFor(run, target.objects(), target.shown());
    if (sourceStatus.fetching()) {
      // A requested sync is answered by the later run that has the source's reply.
      result.publishOnlyWrites();
    }
    try {
      Optional<Obstacle> upstream =
          sourceStatus.obstacle() == null ? behindUpstream(context, rendering) : Optional.empty();
      // Even a commit that changes nothing here waits, since other Applications may depend on this
      // one.
      boolean stays =
          upstream.isPresent() && inventory.revisions.isOf(rendering) && !inventory.syncAsked();
      if (sourceStatus.obstacle() == null && !stays) {
        beginRound(context, target, result);
      }
      canaries.trigger(target).ifPresent(result::triggeredBy);
      return sync(context, sourceStatus, rendering, target, result, upstream);
    } catch (ApiFailure lost) {
      ClusterAccess.Denied denied = denial(run, lost);
      result.restNotAttempted(denied.cause(), denied.message());
      return denied
          .report(ApplicationPhases.WAITING)
          .withDetails(statusWithoutHealth(null))
          .recheckAfter(ApplicationPhases.RECHECK);
    } catch (SyncContext.Superseded e) {
      result.restNotAttempted(Reason.FILTERED, "a newer spec took over");
      return Report.retrying(
          ApplicationPhases.SYNCING,
          ApplicationReason.SUPERSEDED.because("A newer spec takes over"));
    }
  }

  private void beginRound(SyncContext context, SyncTarget target, ResultRecorder result) {
    Rendering rendering = target.round();
    ApplicationProgress.Round last = inventory.round();
    String cause = null;
    if (inventory.tracker.rollback() != null && !last.revision().equals(rendering.revision())) {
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
            target.plan().items().stream()
                .filter(item -> !item.id().isFoundation())
                .anyMatch(
                    item ->
                        context
                            .watchOf(item.manifest())
                            .flatMap(watch -> watch.find(item.id()))
                            .isPresent());
    if (inventory.beginRound(
        rendering,
        context.access.clusterUid(),
        requireNonNullElse(cause, Trigger.SPEC.wireName()),
        installed)) {
      if (inventory.round().number() != last.number()) {
        inventory.tracker.checkSelection(target.objects());
      }
      Optional.ofNullable(cause).ifPresent(result::triggeredBy);
      result.publishAnyway();
    }
  }

  private Report sync(
      SyncContext context,
      SourceStatus sourceStatus,
      Rendering head,
      SyncTarget target,
      ResultRecorder result,
      Optional<Obstacle> upstream) {

    Obstacle blocker =
        Optional.ofNullable(sourceStatus.obstacle())
            .or(() -> unmetDependency(context.run))
            .or(() -> upstream)
            .orElse(null);
    SyncSummary summary =
        new SyncSequence(context, target, result).run(name, target.undeclared(), blocker);
    canaries.afterSync(context, head, target, result, summary);
    seen = new ObjectReporter(context, target, summary);
    context.kinds.dropUnused();
    // A Ready Application stays Ready during the routine fetch after a restart.
    boolean routine =
        sourceStatus.fetching() && context.run.resource().ready() && !inventory.syncAsked();
    boolean current = sourceStatus.obstacle() == null || routine;
    String revision =
        upstream.isPresent() && target.heldBecause() == null
            ? inventory.round().revision()
            : target.shown().revision();
    return (current ? summary.report() : sourceReport(sourceStatus))
        .withDetails(summary.status(revision, current, inventory.revisions.history()));
  }

  private Report withoutCluster(
      Run<?, ?, ?> run,
      SourceStatus sourceStatus,
      Rendering rendering,
      ClusterAccess.Denied denied) {
    resultFor(run, SyncPlan.withoutCluster(rendering).ids(), rendering)
        .restNotAttempted(denied.cause(), denied.message());
    boolean sourceIsBroken = sourceStatus.obstacle() != null && !sourceStatus.fetching();
    return (sourceIsBroken ? sourceReport(sourceStatus) : denied.report(ApplicationPhases.WAITING))
        .withDetails(statusWithoutHealth(null));
  }

  private static ResultRecorder resultFor(
      Run<?, ?, ?> run, Collection<ObjectId> objects, Rendering rendering) {
    return run.plan(objects.stream().map(ObjectId::ref).toList()).atRevision(rendering.revision());
  }

  private void stopWatching() {
    if (watched != null) {
      watched.leave(self.owner.uid());
    }
  }

  private SyncContext context(
      Run<ApplicationSpec, ?, ApplicationProgress> run, ClusterAccess.Granted access) {
    SyncContext context = new SyncContext(run, self, inventory, views, access);
    if (!context.view.equals(watched)) {
      stopWatching();
      watched = context.view;
    }
    return context;
  }

  private ApplicationStatus outOfSync() {
    return statusWithoutHealth(SyncState.OUT_OF_SYNC);
  }

  /** {@code sync} is null while the cluster cannot be reached. */
  private ApplicationStatus statusWithoutHealth(@Nullable SyncState sync) {
    String revision = inventory.round().revision();
    return new ApplicationStatus(
        revision.isEmpty() ? null : revision,
        sync,
        null,
        inventory.revisions.history(),
        null,
        List.of());
  }

  private static ClusterAccess.Denied denial(Run<ApplicationSpec, ?, ?> run, ApiFailure failure) {
    return ClusterAccess.Denied.of(failure, run.spec().clusterRef());
  }

  private static Report sourceReport(SourceStatus sourceStatus) {
    Obstacle obstacle = requireNonNull(sourceStatus.obstacle());
    String phase =
        obstacle.is(ApplicationReason.WAITING_FOR_SYNC)
            ? ApplicationPhases.WAITING
            : ApplicationPhases.FAILED;
    return Report.waiting(sourceStatus.fetching() ? ApplicationPhases.SYNCING : phase, obstacle);
  }
}
