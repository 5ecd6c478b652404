package dev.slipway.reconciler.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.apply.HealBackoff;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.model.kinds.application.HealthCheck;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.state.Progress.Round;
import dev.slipway.reconciler.state.Progress.Wait;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An Application's {@link Progress} as it changes. Only what it lists is ever deleted. */
public final class Inventory {
  /** The last verdict of {@code spec.healthChecks} on each object. Never stored. */
  public final Map<ObjectId, Judged> judged = new ConcurrentHashMap<>();

  /** A verdict on one version of an object. */
  public record Judged(HealthCheck check, long version, Health health) {}

  public final Journal journal;

  /** Never stored. */
  public final HealBackoff heals = new HealBackoff();

  private final Map<ObjectId, Owned> objects = new LinkedHashMap<>();

  /** For each Secret, the declared values and those that the server made of them. Never stored. */
  private final Map<ObjectId, String> secretsApplied = new HashMap<>();

  private Round round;
  private boolean syncAsked;
  private @Nullable Wait waiting;
  private String unfinished;
  private boolean changed;

  public Inventory(Progress progress) {
    journal = new Journal(requireNonNullElse(progress.notes(), Progress.Notes.NONE));
    progress.inventory().forEach(owned -> objects.put(owned.id(), owned));
    round = progress.round();
    syncAsked = progress.syncAsked();
    waiting = progress.waiting();
    unfinished = progress.unfinished();
  }

  public synchronized Round round() {
    return round;
  }

  public synchronized boolean syncAsked() {
    return syncAsked;
  }

  public synchronized void askForSync() {
    syncAsked = true;
    changed = true;
  }

  /**
   * Whether release 0.1.0 was syncing this very rendering. It takes note of that the first time.
   */
  public synchronized boolean inherits(Rendering rendering) {
    if (journal.renderings.current() == null
        && round.sourceKey().equals(rendering.sourceKey())
        && round.revision().equals(rendering.revision())) {
      journal.renderings.inherit(rendering, journal.completed());
    }
    return journal.renderings.inherited() && journal.renderings.isOf(rendering);
  }

  /**
   * Starts a round if there is cause. A revision that declares the same as the last is none: it
   * only takes that one's place.
   *
   * @param foundInstalled whether a cluster that is new to it has the Application's objects
   * @return whether there is news to publish
   */
  public synchronized boolean beginRound(
      Rendering rendering, String clusterUid, String trigger, BooleanSupplier foundInstalled) {
    boolean sameCluster = clusterUid.equals(round.clusterUid());
    if (!sameCluster || !journal.renderings.isOf(rendering)) {
      journal.follow(
          rendering, sameCluster ? Optional.empty() : Optional.of(foundInstalled.getAsBoolean()));
    } else if (!syncAsked) {
      Round same =
          new Round(round.number(), rendering.sourceKey(), rendering.revision(), clusterUid);
      boolean moved = !same.equals(round);
      round = same;
      changed |= moved;
      return moved;
    }
    journal.beginRound(trigger);
    heals.forget();
    if (!sameCluster) {
      // Another cluster of the same name starts from the first wave.
      objects.replaceAll((id, owned) -> owned.unconfirmed());
    }
    round = new Round(round.number() + 1, rendering.sourceKey(), rendering.revision(), clusterUid);
    syncAsked = false;
    waiting = null;
    changed = true;
    return true;
  }

  /**
   * Starts the round over when a canary has kept stable's objects in its place, since it has
   * reached none of its own. Hooks that have succeeded do not run again.
   */
  public synchronized void renewRound(String trigger) {
    journal.beginRound(trigger);
    round = new Round(round.number() + 1, round.sourceKey(), round.revision(), round.clusterUid());
    waiting = null;
    changed = true;
  }

  public synchronized @Nullable Owned find(ObjectId id) {
    return objects.get(id);
  }

  public synchronized List<Owned> all() {
    return List.copyOf(objects.values());
  }

  /** Returns whether the object is new here, and so must be recorded before it is made. */
  public synchronized boolean intend(Plan.Item item) {
    return objects.putIfAbsent(item.id(), Owned.intended(item, round.number())) == null;
  }

  /** Lists an object that was made and then forgotten, so that it can be pruned. */
  public synchronized void recover(ObjectId id, String apiVersion) {
    changed |= objects.putIfAbsent(id, Owned.found(id, apiVersion, round.number())) == null;
  }

  public synchronized void reached(Plan.Item item, LiveObject live) {
    Owned before = requireNonNull(objects.get(item.id()));
    Owned after = before.reached(item.manifest(), live, round.number());
    objects.put(item.id(), after);
    journal.renderings.wrote(item);
    changed |= !after.equals(before);
    if (item.manifest().secretValues() != null) {
      secretsApplied.put(item.id(), item.manifest().secretValues() + live.secretValues());
    }
  }

  /** Notes a hook that has succeeded, unless its object has been deleted since. */
  public synchronized void ran(Plan.Item hook) {
    journal.renderings.wrote(hook);
    Owned before = objects.get(hook.id());
    if (before != null) {
      Owned after = before.ran(hook.manifest());
      objects.put(hook.id(), after);
      changed |= !after.equals(before);
    }
  }

  /**
   * Notes how a Job or a Pod was when it went. One that had not ended was deleted, and may come
   * back.
   */
  public synchronized void departed(ObjectId id, LiveObject last) {
    Owned before = objects.get(id);
    if (before != null && before.digest().equals(last.manifestDigest())) {
      Owned after =
          before.departed(
              last.task() == TaskState.RUNNING_WITH_TTL ? TaskState.RUNNING : last.task());
      objects.put(id, after);
      changed |= !after.equals(before);
    }
  }

  /** Like {@link #reached}, for an object that was healed before its turn in this round. */
  public synchronized void healed(Plan.Item item, LiveObject live) {
    int lastRound = requireNonNull(objects.get(item.id())).lastRound();
    reached(item, live);
    objects.computeIfPresent(
        item.id(), (id, owned) -> owned.reached(item.manifest(), live, lastRound));
  }

  /** Whether a Secret holds the declared values, or what a webhook made of them. */
  public synchronized boolean valuesMatch(Plan.Item item, @Nullable LiveObject live) {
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
    journal.ignore(id, List.of());
    judged.remove(id);
    journal.spendApproval(id.ref().key());
    changed |= objects.remove(id) != null;
  }

  /** Since when this wave has been the first that is unhealthy. */
  public synchronized Instant waitFor(int wave, Instant now) {
    if (waiting == null || waiting.wave() != wave) {
      waiting = new Wait(wave, now);
      changed = true;
    }
    return waiting.since();
  }

  public synchronized void stopWaiting() {
    changed |= waiting != null;
    waiting = null;
  }

  /** Returns whether this differs from what the last result left undone. */
  public synchronized boolean leaveUnfinished(String digest) {
    boolean differs = !digest.equals(unfinished);
    unfinished = digest;
    changed |= differs;
    return differs;
  }

  public synchronized Optional<Progress> takeChanges() {
    boolean any = journal.takeChanged() || changed;
    changed = false;
    return any ? Optional.of(snapshot()) : Optional.empty();
  }

  public synchronized Progress snapshot() {
    return new Progress(round, syncAsked, waiting, unfinished, all(), journal.snapshot());
  }
}
