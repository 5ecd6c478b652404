package dev.slipway.reconciler.state;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.canary.model.CanaryNotes;
import dev.slipway.reconciler.manifest.Hook;
import dev.slipway.reconciler.plan.Selection;
import dev.slipway.reconciler.source.Rendering;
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

/**
 * What an Application remembers besides its objects: what was asked, what ran, and what came
 * before.
 */
public final class Journal {
  public final Renderings renderings;

  private String trigger;
  private List<String> onlyAsked;
  private Selection selection;
  private List<String> unknown;
  private boolean completed;
  private final List<HookRun> hooks;
  private final Map<ObjectId, List<String>> ignored = new LinkedHashMap<>();

  private Progress.@Nullable Rollback rollback;
  private CanaryNotes canaries;

  private final Set<String> approved;
  private boolean changed;

  Journal(Progress.Notes notes) {
    trigger = notes.trigger();
    onlyAsked = notes.onlyAsked();
    selection = new Selection(notes.only());
    unknown = notes.unknown();
    completed = notes.completed();
    hooks = new ArrayList<>(notes.hooks());
    notes.ignored().forEach(entry -> ignored.put(entry.id(), entry.pointers()));
    renderings = new Renderings(notes);
    rollback = notes.rollback();
    canaries = requireNonNullElse(notes.canaries(), CanaryNotes.NONE);

    approved = new TreeSet<>(notes.approved());
  }

  /** For the next round; no keys mean every object. */
  public synchronized void askOnly(List<String> keys) {
    onlyAsked = keys;
    changed = true;
  }

  /** See {@link Renderings#follow}. */
  synchronized void follow(Rendering next, Optional<Boolean> foundInstalled) {
    renderings.follow(next, foundInstalled, rollback != null);
    hooks.clear();
    approved.clear();
    completed = false;
    changed = true;
  }

  /** An approval is noted for each item, so that it outlasts the plan, which shrinks as they go. */
  public synchronized void approve(Collection<String> items) {
    changed |= approved.addAll(items);
  }

  public synchronized boolean isApproved(String item) {
    return approved.contains(item);
  }

  /** Returns whether there was one. */
  public synchronized boolean spendApproval(String item) {
    boolean was = approved.remove(item);
    changed |= was;
    return was;
  }

  public synchronized void spendApprovals(Predicate<String> items) {
    changed |= approved.removeIf(items);
  }

  /** Gives the hooks that failed another go, and no others. */
  public synchronized void retryHooks() {
    boolean retry = hooks.stream().anyMatch(run -> run.state() == HookRun.State.FAILED);
    changed |=
        hooks.removeIf(
            run ->
                run.state() == HookRun.State.FAILED
                    || (retry && run.phase() == Hook.Phase.ON_FAILURE && run.over()));
  }

  synchronized void beginRound(String cause) {
    retryHooks();
    trigger = cause;
    selection = new Selection(onlyAsked);
    onlyAsked = List.of();
    changed = true;
  }

  public synchronized Selection selection() {
    return selection;
  }

  /** Once, as the round begins: an object that it prunes is known no longer. */
  public synchronized void checkSelection(List<ObjectId> objects) {
    unknown = selection.unmatched(objects);
  }

  public synchronized List<String> unknownKeys() {
    return unknown;
  }

  /** The selection has left nothing out, so the round goes on as a full one. */
  public synchronized void endSelection() {
    selection = Selection.ALL;
    changed = true;
  }

  /**
   * Whether this revision was once applied in full and healthy. What goes wrong later is no failed
   * sync.
   */
  public synchronized boolean completed() {
    return completed;
  }

  public synchronized void complete() {
    changed |= !completed;
    completed = true;
  }

  public synchronized Optional<HookRun> hook(ObjectId id, Hook.Phase phase) {
    return hooks.stream().filter(run -> run.id().equals(id) && run.phase() == phase).findFirst();
  }

  public synchronized HookRun note(HookRun run) {
    hooks.removeIf(other -> other.id().equals(run.id()) && other.phase() == run.phase());
    hooks.add(run);
    changed = true;
    return run;
  }

  /** The fields that were left to others when the object was last found in step. */
  public synchronized List<String> ignored(ObjectId id) {
    return ignored.getOrDefault(id, List.of());
  }

  public synchronized void ignore(ObjectId id, List<String> pointers) {
    changed |=
        pointers.isEmpty()
            ? ignored.remove(id) != null
            : !pointers.equals(ignored.put(id, pointers));
  }

  public synchronized Progress.@Nullable Rollback rollback() {
    return rollback;
  }

  public synchronized void rollBack(Progress.@Nullable Rollback next) {
    rollback = next;
    changed = true;
  }

  public synchronized CanaryNotes canaries() {
    return canaries;
  }

  public synchronized void canaries(CanaryNotes next) {
    changed |= !next.equals(canaries);
    canaries = next;
  }

  public synchronized String trigger() {
    return trigger;
  }

  synchronized boolean takeChanged() {
    boolean any = renderings.takeChanged() || changed;
    changed = false;
    return any;
  }

  synchronized Progress.Notes snapshot() {
    return new Progress.Notes(
        trigger,
        onlyAsked,
        selection.keys(),
        unknown,
        completed,
        List.copyOf(hooks),
        ignored.entrySet().stream()
            .map(entry -> new Progress.Ignored(entry.getKey(), entry.getValue()))
            .toList(),
        renderings.history(),
        rollback,
        canaries.equals(CanaryNotes.NONE) ? null : canaries,
        renderings.current(),
        renderings.renewal(),
        renderings.notices(),
        List.copyOf(approved));
  }
}
