package dev.slipway.reconciler.state;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.canary.model.CanaryProgress;
import dev.slipway.reconciler.canary.model.SourceRevision;
import dev.slipway.reconciler.plan.SyncSelection;
import dev.slipway.reconciler.render.manifest.Hook;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tracks a sync's requests, approvals, hook runs, rollback and canary. */
public final class SyncTracker {

  private final List<HookRun> hooks;
  private final Map<ObjectId, List<String>> ignored = new LinkedHashMap<>();
  private final Set<String> approved;
  private ApplicationProgress.Notes notes;

  SyncTracker(ApplicationProgress.Notes stored) {
    notes = stored;
    hooks = new ArrayList<>(stored.hooks());
    stored.ignored().forEach(entry -> ignored.put(entry.id(), entry.pointers()));
    approved = new TreeSet<>(stored.approved());
  }

  /** Sets the selection of the next round. No keys mean every object. */
  public synchronized void askOnly(List<String> keys) {
    notes = notes.withOnlyAsked(keys);
  }

  /** Hook runs and approvals count for one rendering only. */
  synchronized void beginRendering() {
    hooks.clear();
    approved.clear();
    notes = notes.withCompleted(false);
  }

  /**
   * Records an approval for each item, since the held plan shrinks as its items are carried out.
   */
  public synchronized void approve(Collection<String> items) {
    approved.addAll(items);
  }

  public synchronized boolean isApproved(String item) {
    return approved.contains(item);
  }

  /** Uses up an item's approval, and returns whether it had one. */
  public synchronized boolean spendApproval(String item) {
    return approved.remove(item);
  }

  public synchronized void spendApprovals(Predicate<String> items) {
    approved.removeIf(items);
  }

  /** Lets failed hooks run again, and with them the on-failure hooks. */
  public synchronized void retryHooks() {
    boolean retry = hooks.stream().anyMatch(run -> run.state() == HookRun.State.FAILED);
    hooks.removeIf(
        run ->
            run.state() == HookRun.State.FAILED
                || (retry && run.phase() == Hook.Phase.ON_FAILURE && run.over()));
  }

  synchronized void beginRound(String cause) {
    retryHooks();
    notes = notes.withTrigger(cause).withOnly(notes.onlyAsked()).withOnlyAsked(List.of());
  }

  public synchronized SyncSelection selection() {
    return new SyncSelection(notes.only());
  }

  /** Finds the keys that name no object. Call it as the round begins, before any is pruned. */
  public synchronized void checkSelection(List<ObjectId> objects) {
    notes = notes.withUnknown(selection().unmatched(objects));
  }

  public synchronized List<String> unknownKeys() {
    return notes.unknown();
  }

  /** The selection has left nothing out, so the round goes on as a full one. */
  public synchronized void endSelection() {
    notes = notes.withOnly(List.of());
  }

  /**
   * Whether this revision was ever fully applied and healthy. Later trouble runs no on-failure
   * hook.
   */
  public synchronized boolean completed() {
    return notes.completed();
  }

  public synchronized void complete() {

    notes = notes.withCompleted(true);
  }

  public synchronized Optional<HookRun> hook(ObjectId id, Hook.Phase phase) {
    return hooks.stream().filter(run -> run.id().equals(id) && run.phase() == phase).findFirst();
  }

  public synchronized HookRun note(HookRun run) {
    hooks.removeIf(other -> other.id().equals(run.id()) && other.phase() == run.phase());
    hooks.add(run);
    return run;
  }

  /** The fields that were ignored when the object was last found in sync. */
  public synchronized List<String> ignored(ObjectId id) {
    return ignored.getOrDefault(id, List.of());
  }

  public synchronized void ignore(ObjectId id, List<String> pointers) {
    if (pointers.isEmpty()) {
      ignored.remove(id);
    } else {
      ignored.put(id, pointers);
    }
  }

  public synchronized ApplicationProgress.@Nullable Rollback rollback() {
    return notes.rollback();
  }

  public synchronized void rollBack(ApplicationProgress.@Nullable Rollback next) {
    notes = notes.withRollback(next);
  }

  public synchronized CanaryProgress canaries() {
    return requireNonNullElse(notes.canaries(), CanaryProgress.NONE);
  }

  public synchronized void canaries(CanaryProgress next) {

    notes = notes.withCanaries(next.equals(CanaryProgress.NONE) ? null : next);
  }

  public synchronized @Nullable SourceRevision manual() {
    return notes.manual();
  }

  public synchronized void manual(@Nullable SourceRevision synced) {
    notes = notes.withManual(synced);
  }

  public synchronized boolean labelled() {
    return notes.labelled();
  }

  public synchronized void labelled(boolean labelled) {
    notes = notes.withLabelled(labelled);
  }

  public synchronized String trigger() {
    return notes.trigger();
  }

  synchronized ApplicationProgress.Notes snapshot() {
    List<ApplicationProgress.Ignored> fields = new ArrayList<>();
    ignored.forEach((id, pointers) -> fields.add(new ApplicationProgress.Ignored(id, pointers)));
    return notes
        .withHooks(List.copyOf(hooks))
        .withIgnored(fields)
        .withApproved(List.copyOf(approved));
  }
}
