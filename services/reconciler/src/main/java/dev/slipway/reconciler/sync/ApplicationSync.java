package dev.slipway.reconciler.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.kube.Access;
import dev.slipway.common.loop.Report;
import dev.slipway.common.queue.Trigger;
import dev.slipway.model.Action;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.model.kinds.ApplicationStatus;
import dev.slipway.model.kinds.ApplicationStatus.SyncState;
import dev.slipway.reconciler.Obstacle;
import dev.slipway.reconciler.cluster.ApiFailure;
import dev.slipway.reconciler.cluster.ClusterViews;
import dev.slipway.reconciler.cluster.Owner;
import dev.slipway.reconciler.cluster.Subscriptions;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.source.SourceFollower;
import dev.slipway.reconciler.source.SourceFollower.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One Application between its runs. Runs come one at a time. */
public final class ApplicationSync {
  private static final String NEW_COMMIT = "commit";

  private final String name;
  private final Owner owner;
  private final Inventory inventory;
  private final SourceFollower source;
  private final ClusterViews views;
  private final Runnable waker;

  ApplicationSync(
      String name,
      Owner owner,
      Inventory inventory,
      SourceFollower source,
      ClusterViews views,
      Runnable waker) {
    this.name = name;
    this.owner = owner;
    this.inventory = inventory;
    this.source = source;
    this.views = views;
    this.waker = waker;
  }

  public Report reconcile(RunContext context) {
    if (context.syncRequested()) {
      inventory.askForSync();
    }
    try {
      Reading reading = source.read(context.spec(), context.syncRequested());
      return follow(context, reading).recheckAfter(reading.recheck());
    } finally {
      inventory.takeChanges().ifPresent(context::noteProgress);
    }
  }

  /** Deletes what the Application owns. It needs no source. */
  public Report cleanUp(RunContext context) {
    try {
      return new Removal(name, context, inventory, access -> pass(context, access)).run();
    } finally {
      inventory.takeChanges().ifPresent(context::noteProgress);
    }
  }

  /** Ends its watches, and changes nothing in the cluster. */
  public void close() {
    views.leave(owner);
  }

  private Report follow(RunContext context, Reading reading) {
    Rendering rendering = reading.rendering();
    if (rendering == null) {
      return sourceReport(reading).withDetails(outOfSync());
    }
    Access access = context.access();
    if (access instanceof Access.Denied denied) {
      views.leave(owner);
      return withoutCluster(context, reading, rendering, denied);
    }
    Access.Granted granted = (Access.Granted) access;
    Pass pass = pass(context, granted);
    Plan plan;
    try {
      plan = Plan.of(rendering, manifest -> namespaced(pass, manifest));
    } catch (ApiFailure lost) {
      return withoutCluster(context, reading, rendering, denial(context, lost))
          .recheckAfter(Verdict.LOOK_AGAIN);
    } catch (SourceFault fault) {
      return fault.obstacle().report(Verdict.FAILED).withDetails(outOfSync());
    }
    List<Owned> undeclared = Pruner.undeclared(inventory, plan.ids());
    Account account = account(context, plan, undeclared, rendering);
    try {
      if (reading.obstacle() == null) {
        beginRound(rendering, granted.clusterUid(), account);
      }
      return sync(pass, reading, rendering, plan, undeclared, account);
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
    if (inventory.syncAsked()) {
      account.because(Action.Verb.SYNC.wireName());
    } else if (!last.sourceKey().equals(rendering.sourceKey())) {
      account.because(Trigger.SPEC.wireName());
    } else if (!last.revision().equals(rendering.revision())) {
      account.because(NEW_COMMIT);
    }
    if (inventory.beginRound(rendering, clusterUid)) {
      account.open();
    }
  }

  private Report sync(
      Pass pass,
      Reading reading,
      Rendering rendering,
      Plan plan,
      List<Owned> undeclared,
      Account account) {
    RunContext context = pass.context;
    Obstacle gate =
        Optional.ofNullable(reading.obstacle()).or(context::unmetDependency).orElse(null);
    String closedBecause = gate == null ? null : gate.message();
    Applier.Findings applied =
        new Applier(pass, plan, account, rendering.targetNamespace(), closedBecause).run();

    Pruner pruner = new Pruner(pass, account);
    Pruner.Findings pruned =
        gate == null && applied.standings().stream().allMatch(Standing::delivered)
            ? pruner.prune(undeclared, plan, rendering.targetNamespace())
            : pruner.postpone(
                undeclared,
                requireNonNullElse(closedBecause, "not every declared object is applied"));
    pass.kinds.dropUnused();

    Duration timeout = context.spec().sync().timeout();
    Verdict verdict = new Verdict(name, applied, pruned, gate, timeout, timeLeft(applied, timeout));
    // The fetch after a restart is routine, and no reason for a Ready Application to stop being so.
    boolean routine = reading.fetching() && context.wasReady() && !inventory.syncAsked();
    boolean current = reading.obstacle() == null || routine;
    return (current ? verdict.report() : sourceReport(reading))
        .withDetails(verdict.status(rendering.revision(), current));
  }

  // A wave's time runs only once it has been let through.
  private Duration timeLeft(Applier.Findings applied, Duration timeout) {
    Applier.Unsettled unsettled = applied.unsettled();
    if (unsettled == null
        || unsettled.objects().stream()
            .anyMatch(object -> object.state() == Standing.State.WITHHELD)) {
      inventory.stopWaiting();
      return timeout;
    }
    Instant now = Instant.now();
    return timeout.minus(Duration.between(inventory.waitFor(unsettled.wave(), now), now));
  }

  private Report withoutCluster(
      RunContext context, Reading reading, Rendering rendering, Access.Denied denied) {
    Plan plan = Plan.withoutCluster(rendering);
    Account account = account(context, plan, List.of(), rendering);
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

  private Pass pass(RunContext context, Access.Granted access) {
    return new Pass(context, owner, inventory, views, access, waker);
  }

  private ApplicationStatus outOfSync() {
    return new ApplicationStatus(lastRevision(), SyncState.OUT_OF_SYNC, null);
  }

  /** Nothing is claimed of a cluster that cannot be seen. */
  private ApplicationStatus unknown() {
    return new ApplicationStatus(lastRevision(), null, null);
  }

  private @Nullable String lastRevision() {
    String revision = inventory.round().revision();
    return revision.isEmpty() ? null : revision;
  }

  private static Account account(
      RunContext context, Plan plan, List<Owned> undeclared, Rendering rendering) {
    return new Account(
        context,
        Stream.concat(plan.ids().stream(), undeclared.stream().map(Owned::id)).toList(),
        rendering.revision());
  }

  private static Optional<Boolean> namespaced(Pass pass, Manifest manifest) {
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
