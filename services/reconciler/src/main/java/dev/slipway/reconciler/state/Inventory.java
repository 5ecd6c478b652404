package dev.slipway.reconciler.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Run;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.apply.HealBackoff;
import dev.slipway.kube.diagnosis.WorkloadDiagnoses;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.model.kinds.application.HealthCheck;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.state.ApplicationProgress.Round;
import dev.slipway.reconciler.state.ApplicationProgress.Wait;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The objects that an Application owns, and the rest of its {@link ApplicationProgress}, in mutable
 * form. Only objects that are listed here are ever deleted. A round is one sync of one rendering:
 * it begins with a new rendering, a new cluster or a {@code slipway sync}.
 */
public final class Inventory {
  /** The last result of {@code spec.healthChecks} for each object. Never stored. */
  public final Map<ObjectId, CachedHealth> healthCache = new ConcurrentHashMap<>();

  /** The health of one version of an object. */
  public record CachedHealth(HealthCheck check, long version, Health health) {}

  /** Never stored. */
  public final WorkloadDiagnoses diagnoses = new WorkloadDiagnoses();

  public final SyncTracker tracker;
  public final RevisionHistory revisions;

  /** Never stored. */
  public final HealBackoff heals = new HealBackoff();

  private final Map<ObjectId, OwnedObject> objects = new LinkedHashMap<>();

  /** For each Secret, digests of its declared and its live values. Never stored. */
  private final Map<ObjectId, String> secretsApplied = new HashMap<>();

  private Round round;
  private boolean syncAsked;
  private @Nullable Wait waiting;
  private ApplicationProgress stored;

  public Inventory(ApplicationProgress progress) {
    ApplicationProgress.Notes notes =
        requireNonNullElse(progress.notes(), ApplicationProgress.Notes.NONE);
    tracker = new SyncTracker(notes);
    revisions = new RevisionHistory(notes);
    progress.inventory().forEach(owned -> objects.put(owned.id(), owned));
    round = progress.round();
    syncAsked = progress.syncAsked();
    waiting = progress.waiting();
    stored = snapshot();
  }

  public synchronized Round round() {
    return round;
  }

  public synchronized boolean syncAsked() {
    return syncAsked;
  }

  public synchronized void dropSyncRequest() {
    syncAsked = false;
  }

  public synchronized void askForSync() {
    syncAsked = true;
  }

  /** Whether release 0.1.0 was syncing this same rendering. The first call records that. */
  public synchronized boolean inherits(Rendering rendering) {
    if (revisions.current() == null
        && round.sourceKey().equals(rendering.sourceKey())
        && round.revision().equals(rendering.revision())) {
      revisions.inherit(rendering, tracker.completed());
    }
    return revisions.inherited() && revisions.isOf(rendering);
  }

  /**
   * Starts a round if one is due. A commit that declares the same objects as the last starts none;
   * it only replaces the round's revision.
   *
   * @param foundInstalled asked if the cluster is a new one: whether it already has the objects
   * @return whether the round or its revision has changed
   */
  public synchronized boolean beginRound(
      Rendering rendering, String clusterUid, String trigger, BooleanSupplier foundInstalled) {
    boolean sameCluster = clusterUid.equals(round.clusterUid());
    if (!sameCluster || !revisions.isOf(rendering)) {
      Optional<Boolean> installed =
          sameCluster ? Optional.empty() : Optional.of(foundInstalled.getAsBoolean());
      revisions.follow(rendering, installed, tracker.rollback() != null);
      tracker.beginRendering();
    } else if (!syncAsked) {
      Round same =
          new Round(round.number(), rendering.sourceKey(), rendering.revision(), clusterUid);
      boolean moved = !same.equals(round);
      round = same;

      return moved;
    }
    tracker.beginRound(trigger);
    heals.forget();
    if (!sameCluster) {
      // A new cluster of the same name has nothing yet, so start from the first wave.
      objects.replaceAll((id, owned) -> owned.unconfirmed());
    }
    round = new Round(round.number() + 1, rendering.sourceKey(), rendering.revision(), clusterUid);
    syncAsked = false;
    waiting = null;
    return true;
  }

  /**
   * Restarts the round once a canary stops holding its objects back. Hooks that have succeeded do
   * not run again.
   */
  public synchronized void renewRound(String trigger) {
    tracker.beginRound(trigger);
    round = new Round(round.number() + 1, round.sourceKey(), round.revision(), round.clusterUid());
    waiting = null;
  }

  public synchronized @Nullable OwnedObject find(ObjectId id) {
    return objects.get(id);
  }

  public synchronized List<OwnedObject> all() {
    return List.copyOf(objects.values());
  }

  /** Returns whether the object is new here, and so must be recorded before it is made. */
  public synchronized boolean intend(SyncPlan.Item item) {
    return objects.putIfAbsent(item.id(), OwnedObject.intended(item, round.number())) == null;
  }

  /** Lists an object that was made and then forgotten, so that it can be pruned. */
  public synchronized void recover(ObjectId id, String apiVersion) {
    objects.putIfAbsent(id, OwnedObject.found(id, apiVersion, round.number()));
  }

  public synchronized void reached(SyncPlan.Item item, LiveObject live) {
    OwnedObject before = requireNonNull(objects.get(item.id()));
    objects.put(item.id(), before.reached(item.manifest(), live, round.number()));
    revisions.wrote(item);

    if (item.manifest().secretValues() != null) {
      secretsApplied.put(item.id(), item.manifest().secretValues() + live.secretValues());
    }
  }

  /** Notes a hook that has succeeded, unless its object has been deleted since. */
  public synchronized void ran(SyncPlan.Item hook) {
    revisions.wrote(hook);
    objects.computeIfPresent(hook.id(), (id, owned) -> owned.ran(hook.manifest()));
  }

  /**
   * Records the last state of a Job or Pod that is gone. One that had not finished may be created
   * again.
   */
  public synchronized void departed(ObjectId id, LiveObject last) {
    OwnedObject before = objects.get(id);
    if (before != null && before.digest().equals(last.manifestDigest())) {
      boolean running = last.task() == TaskState.RUNNING_WITH_TTL;
      objects.put(id, before.withTask(running ? TaskState.RUNNING : last.task()));
    }
  }

  /** Like {@link #reached}, for a heal. The object still counts as not synced in this round. */
  public synchronized void healed(SyncPlan.Item item, LiveObject live) {
    int lastRound = requireNonNull(objects.get(item.id())).lastRound();
    reached(item, live);
    objects.computeIfPresent(
        item.id(), (id, owned) -> owned.reached(item.manifest(), live, lastRound));
  }

  /** Whether a Secret holds the declared values, or what a webhook made of them. */
  public synchronized boolean valuesMatch(SyncPlan.Item item, @Nullable LiveObject live) {
    String declared = item.manifest().secretValues();
    if (declared == null) {
      return true;
    }
    String applied = secretsApplied.getOrDefault(item.id(), "");
    return live == null
        ? applied.startsWith(declared)
        : declared.equals(live.secretValues()) || applied.equals(declared + live.secretValues());
  }

  public synchronized void release(ObjectId id) {
    secretsApplied.remove(id);
    tracker.ignore(id, List.of());
    healthCache.remove(id);
    tracker.spendApproval(id.ref().key());
    objects.remove(id);
  }

  /** Since when this wave has been the first that is unhealthy. */
  public synchronized Instant waitFor(int wave, Instant now) {
    if (waiting == null || waiting.wave() != wave) {
      waiting = new Wait(wave, now);
    }
    return waiting.since();
  }

  public synchronized void stopWaiting() {

    waiting = null;
  }

  /** Commits the state at once, before a step that must not be forgotten. */
  public void recordIntent(Run<?, ?, ApplicationProgress> run) {
    stored = snapshot();
    run.recordIntent(stored);
  }

  /** Has the state committed with the run's status, if it has changed. */
  public void noteChanges(Run<?, ?, ApplicationProgress> run) {
    ApplicationProgress before = stored;
    stored = snapshot();
    if (!stored.equals(before)) {
      run.noteProgress(stored);
    }
  }

  private synchronized ApplicationProgress snapshot() {
    return new ApplicationProgress(
        round, syncAsked, waiting, all(), revisions.writeTo(tracker.snapshot()));
  }
}
