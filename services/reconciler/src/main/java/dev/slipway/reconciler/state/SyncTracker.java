package dev.slipway.reconciler.state;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.canary.model.CanaryProgress;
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

  private String trigger;
  private List<String> onlyAsked;
  private SyncSelection selection;
  private List<String> unknown;
  private boolean completed;
  private final List<HookRun> hooks;
  private final Map<ObjectId, List<String>> ignored = new LinkedHashMap<>();

  private ApplicationProgress.@Nullable Rollback rollback;
  private CanaryProgress canaries;

  private final Set<String> approved;

  SyncTracker(ApplicationProgress.Notes notes) {
    trigger = notes.trigger();
    onlyAsked = notes.onlyAsked();
    selection = new SyncSelection(notes.only());
    unknown = notes.unknown();
    completed = notes.completed();
    hooks = new ArrayList<>(notes.hooks());
    notes.ignored().forEach(entry -> ignored.put(entry.id(), entry.pointers()));

    rollback = notes.rollback();
    canaries = requireNonNullElse(notes.canaries(), CanaryProgress.NONE);

    approved = new TreeSet<>(notes.approved());
  }

  /** Sets the selection of the next round. No keys mean every object. */
  public synchronized void askOnly(List<String> keys) {
    onlyAsked = keys;
  }

  /** Hook runs and approvals count for one rendering only. */
  synchronized void beginRendering() {
    hooks.clear();
    approved.clear();
    completed = false;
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
    trigger = cause;
    selection = new SyncSelection(onlyAsked);
    onlyAsked = List.of();
  }

  public synchronized SyncSelection selection() {
    return selection;
  }

  /** Finds the keys that name no object. Call it as the round begins, before any is pruned. */
  public synchronized void checkSelection(List<ObjectId> objects) {
    unknown = selection.unmatched(objects);
  }

  public synchronized List<String> unknownKeys() {
    return unknown;
  }

  /** The selection has left nothing out, so the round goes on as a full one. */
  public synchronized void endSelection() {
    selection = SyncSelection.ALL;
  }

  /**
   * Whether this revision was ever fully applied and healthy. Later trouble runs no on-failure
   * hook.
   */
  public synchronized boolean completed() {
    return completed;
  }

  public synchronized void complete() {

    completed = true;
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
    return rollback;
  }

  public synchronized void rollBack(ApplicationProgress.@Nullable Rollback next) {
    rollback = next;
  }

  public synchronized CanaryProgress canaries() {
    return canaries;
  }

  public synchronized void canaries(CanaryProgress next) {

    canaries = next;
  }

  public synchronized String trigger() {
    return trigger;
  }

  synchronized ApplicationProgress.Notes snapshot(RevisionHistory revisions) {
    return new ApplicationProgress.Notes(
        trigger,
        onlyAsked,
        selection.keys(),
        unknown,
        completed,
        List.copyOf(hooks),
        ignored.entrySet().stream()
            .map(entry -> new ApplicationProgress.Ignored(entry.getKey(), entry.getValue()))
            .toList(),
        revisions.history(),
        rollback,
        canaries.equals(CanaryProgress.NONE) ? null : canaries,
        revisions.current(),
        revisions.renewal(),
        revisions.notices(),
        List.copyOf(approved));
  }
}
