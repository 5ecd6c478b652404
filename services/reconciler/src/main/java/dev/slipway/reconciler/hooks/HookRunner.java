package dev.slipway.reconciler.hooks;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.model.Digests;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.render.manifest.Hook;
import dev.slipway.reconciler.render.manifest.Hook.Phase;
import dev.slipway.reconciler.state.HookRun;
import dev.slipway.reconciler.state.HookRun.State;
import dev.slipway.reconciler.state.RevisionHistory;
import dev.slipway.reconciler.state.SyncTracker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs the hooks of a plan, each once for a rendering, in the order of their waves. */
public final class HookRunner {
  /** A hook that has not succeeded, and so holds up what comes after it. */
  public record Pending(Phase phase, ObjectId id, Why why, String detail, Duration timeLeft) {
    static Optional<Pending> of(Phase phase, Item hook, Why why, String detail) {
      return Optional.of(new Pending(phase, hook.id(), why, detail, Duration.ZERO));
    }

    public String describe() {
      return "The " + phase + " hook " + id;
    }

    public boolean failed() {
      return why == Why.FAILED || (why == Why.RUNNING && timeLeft.isNegative());
    }
  }

  /** Why a hook is pending, the most pressing first. */
  public enum Why {
    FAILED,
    /** Its object could not be created, and a retry may succeed. */
    NOT_STARTED,
    /** Its write would lose data. */
    HELD,
    RUNNING,
    BLOCKED
  }

  private final SyncContext context;
  private final SyncTracker tracker;
  private final RevisionHistory revisions;
  private final SyncPlan plan;
  private final ResultRecorder result;
  private final HookObjects objects;
  private final Map<ObjectId, WriteLoss> held = new LinkedHashMap<>();

  public HookRunner(
      SyncContext context, SyncPlan plan, ResultRecorder result, String targetNamespace) {
    this.context = context;
    this.tracker = context.inventory.tracker;
    this.revisions = context.inventory.revisions;
    this.plan = plan;
    this.result = result;
    this.objects = new HookObjects(context, targetNamespace);
  }

  /**
   * Starts and follows the hooks of a phase. With {@code blockedBecause} no hook starts, but those
   * that have started are still followed.
   */
  public Optional<Pending> run(Phase phase, Reason reason, @Nullable String blockedBecause) {
    List<Item> hooks = plan.hooks().stream().filter(item -> isDue(item, phase)).toList();
    Optional<Pending> pending = advanceAll(hooks, phase, reason, blockedBecause);
    if (pending.isEmpty()) {
      finish(phase);
    }
    return pending;
  }

  /** Like {@link #run}, for the sync hooks of one wave. Call {@link #finish} after the last. */
  public Optional<Pending> runWave(int wave, Reason reason, @Nullable String blockedBecause) {
    List<Item> hooks =
        plan.hooks().stream()
            .filter(item -> item.manifest().wave() == wave && isDue(item, Phase.SYNC))
            .toList();
    return advanceAll(hooks, Phase.SYNC, reason, blockedBecause);
  }

  /**
   * Deletes hooks only after their whole phase: a Job may need the ServiceAccount of an earlier
   * wave.
   */
  public void finish(Phase phase) {
    plan.hooks().stream()
        .filter(item -> hook(item).deleteOnSuccess() && isDue(item, phase))
        .forEach(
            item -> tracker.hook(item.id(), phase).ifPresent(run -> deleteFinished(item, run)));
  }

  private Optional<Pending> advanceAll(
      List<Item> hooks, Phase phase, Reason reason, @Nullable String blockedBecause) {
    List<Pending> pending = new ArrayList<>();
    String blocked = blockedBecause;
    int wave = Integer.MIN_VALUE;
    for (Item item : hooks) {
      if (blocked == null
          && !pending.isEmpty()
          && (item.manifest().wave() != wave || hook(item).helm())) {
        blocked = pending.get(0).describe() + " has not succeeded";
      }
      wave = item.manifest().wave();
      advance(item, phase, blockedBecause == null ? Reason.DEPENDENCY_FAILED : reason, blocked)
          .ifPresent(pending::add);
    }
    return pending.stream().min(Comparator.comparing(Pending::why));
  }

  /** The hooks that wait for approval. */
  public Map<ObjectId, WriteLoss> held() {
    return held;
  }

  /** Lists the hooks that were not due in any phase as filtered. */
  public void skipTheRest() {
    plan.hooks()
        .forEach(
            item ->
                result.addIfAbsent(
                    skipped(item, Reason.FILTERED, "it is a hook for another occasion")));
  }

  private Optional<Pending> advance(
      Item item, Phase phase, Reason reason, @Nullable String blocked) {
    HookRun run = tracker.hook(item.id(), phase).orElse(null);
    LiveObject live = null;
    try {
      if (run != null) {
        live = objects.find(item, run).orElse(null);
      }
      if (run == null || (run.state() == State.INTENDED && live == null)) {
        if (blocked != null) {
          result.addIfAbsent(skipped(item, reason, blocked));
          return Pending.of(phase, item, Why.BLOCKED, blocked);
        }
        // Check before the intent, which starts the timeout. A deletion has its own approval.
        Optional<WriteLoss> loss =
            run == null && !phase.isOfDeletion() ? objects.unapprovedLoss(item) : Optional.empty();
        if (loss.isPresent()) {
          held.put(item.id(), loss.get());
          result.notAttempted(item.id().ref(), Reason.FILTERED, loss.get().asHold());
          return Pending.of(phase, item, Why.HELD, loss.get().asHold());
        }
        run = run == null ? intend(item, phase) : run;
        HookObjects.Created made = objects.start(item, run);
        live = made.live();
        result.applied(item.id().ref(), made.change(), live.uid());
      }
    } catch (HookObjects.CannotStart obstacle) {
      result.notAttempted(item.id().ref(), obstacle.reason, obstacle.detail);
      return Pending.of(phase, item, Why.NOT_STARTED, obstacle.detail);
    } catch (ApiFailure failure) {
      result.failed(item.id().ref(), failure.message(), failure.retryable());
      if (failure.concernsWholeCluster()) {
        throw failure;
      }
      if (failure.retryable() || run == null) {
        return Pending.of(phase, item, Why.NOT_STARTED, failure.message());
      }
      run = tracker.note(run.failed(failure.message() + " (" + item.manifest().origin() + ")"));
    }
    run = follow(item, run, live);
    if (run.state() == State.SUCCEEDED) {
      context.inventory.ran(item);
    }
    return recordOutcome(item, run, live);
  }

  /** On {@code sync --regenerate}, an install hook's Secret is generated again as well. */
  private boolean isDue(Item item, Phase phase) {
    return item.isDue(phase, revisions.occasion())
        || (tracker.hook(item.id(), phase).isPresent() && hook(item).occasions().containsKey(phase))
        || (revisions.regenerates()
            && item.id().isSecret()
            && item.manifest().holdsGenerated()
            && item.isDue(phase, Hook.Occasion.INSTALL));
  }

  private HookRun intend(Item item, Phase phase) {
    String token =
        Digests.of(List.of(context.inventory.round(), phase, item.manifest().digest()))
            .substring(0, 32);
    return tracker.note(new HookRun(item.id(), phase, token, Instant.now(), State.INTENDED, ""));
  }

  private HookRun follow(Item item, HookRun run, @Nullable LiveObject live) {
    if (run.over()) {
      return run;
    }
    if (live == null) {
      return tracker.note(run.failed("it was deleted before it had finished"));
    }
    if (hook(item).helm() && !Set.of("Job", "Pod").contains(item.id().kind())) {
      return tracker.note(run.withState(State.SUCCEEDED));
    }
    // Argo CD waits for a hook even if it is annotated not to count towards health.
    Health health = item.id().isVolumeClaim() ? context.healthOf(item.id(), live) : live.health();
    return switch (health.state()) {
      case HEALTHY -> tracker.note(run.withState(State.SUCCEEDED));
      case DEGRADED ->
          tracker.note(run.failed(context.client.secrets.masked(live.health()).message()));
      case PROGRESSING, SUSPENDED ->
          run.state() == State.STARTED ? run : tracker.note(run.withState(State.STARTED));
    };
  }

  private Optional<Pending> recordOutcome(Item item, HookRun run, @Nullable LiveObject live) {
    if (run.state() == State.FAILED) {
      if (hook(item).deleteOnFailure()) {
        deleteFinished(item, run);
      }
      result.failed(item.id().ref(), run.failure(), false);
      return Pending.of(run.phase(), item, Why.FAILED, run.failure());
    }
    if (live == null) {
      result.notNeeded(item.id().ref(), "it has run for this revision");
      return Optional.empty();
    }
    result.addIfAbsent(Outcome.Applied.of(item.id().ref(), Change.UNCHANGED, live.uid()));
    Instant deadline = run.since().plus(context.run.spec().sync().timeout());
    Duration timeLeft = Duration.between(Instant.now(), deadline);
    Pending running =
        new Pending(
            run.phase(),
            item.id(),
            Why.RUNNING,
            context.client.secrets.masked(live.health()).message(),
            timeLeft);
    return run.over() ? Optional.empty() : Optional.of(running);
  }

  private void deleteFinished(Item item, HookRun run) {
    try {
      if (objects.delete(item, run)) {
        result.pruned(item.id().ref(), true);
      }
    } catch (ApiFailure failure) {
      // The sync does not depend on it, and the next run tries again.
      result.failed(
          item.id().ref(), "it has run, and could not be deleted: " + failure.message(), true);
      if (failure.concernsWholeCluster()) {
        throw failure;
      }
    }
  }

  private static Outcome skipped(Item item, Reason reason, String detail) {
    return Outcome.NotAttempted.of(item.id().ref(), reason, detail);
  }

  private static Hook hook(Item item) {
    return requireNonNull(item.manifest().hook());
  }
}
