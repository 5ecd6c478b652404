package dev.slipway.reconciler.state;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.kinds.ApplicationStatus;
import dev.slipway.reconciler.canary.model.CanaryNotes;
import dev.slipway.reconciler.manifest.Hook;
import dev.slipway.reconciler.plan.Selection;
import dev.slipway.reconciler.source.Installation;
import dev.slipway.reconciler.source.Rendering;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an Application remembers besides its objects: what was asked, what ran, and what came
 * before.
 */
public final class Journal {
  public static final int HISTORY_LENGTH = 20;

  private String trigger;
  private List<String> onlyAsked;
  private Selection selection;
  private List<String> unknown;
  private boolean completed;
  private final List<HookRun> hooks;
  private final Map<ObjectId, List<String>> ignored = new LinkedHashMap<>();
  private List<ApplicationStatus.Synced> history;
  private Progress.@Nullable Rollback rollback;
  private CanaryNotes canaries;
  private @Nullable RenderingNotes rendering;
  private Progress.@Nullable Renewal renewal;
  private List<String> notices;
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
    history = notes.history();
    rollback = notes.rollback();
    canaries = requireNonNullElse(notes.canaries(), CanaryNotes.NONE);
    rendering = notes.rendering();
    renewal = notes.renewal();
    notices = notes.notices();
    approved = new TreeSet<>(notes.approved());
  }

  /** For the next round; no keys mean every object. */
  public synchronized void askOnly(List<String> keys) {
    onlyAsked = keys;
    changed = true;
  }

  /** Whether it is the rendering of this round, at whatever revision. */
  public synchronized boolean isOf(Rendering next) {
    return rendering != null && rendering.isOf(next);
  }

  /**
   * Takes note of the rendering that release 0.1.0 was syncing, of which it stored only the
   * revision.
   */
  synchronized void inherit(Rendering same) {
    boolean delivered = !history.isEmpty();
    rendering =
        new RenderingNotes(
            same.digest(),
            history.size() > (completed ? 1 : 0) ? Hook.Occasion.UPGRADE : Hook.Occasion.INSTALL,
            delivered ? same.digest() : Installation.NOT_YET,
            "",
            delivered && history.get(0).revision().equals(same.revision()),
            true,
            RenderingNotes.deleteHooksOf(same));
    changed = true;
  }

  public synchronized boolean inherited() {
    return rendering != null && rendering.inherited();
  }

  synchronized boolean knowsRendering() {
    return rendering != null;
  }

  /**
   * Goes on to another rendering.
   *
   * @param foundInstalled what a look at the cluster says, if it may be another than before
   */
  synchronized void follow(Rendering next, Optional<Boolean> foundInstalled) {
    String before = installation().installedAs();
    boolean byHelm =
        before.equals(Installation.NOT_YET) && next.chart() != null && next.chart().upgrade();
    boolean installed = byHelm || foundInstalled.orElse(!before.equals(Installation.NOT_YET));
    rendering =
        new RenderingNotes(
            next.digest(),
            !installed
                ? Hook.Occasion.INSTALL
                : rollback != null ? Hook.Occasion.ROLLBACK : Hook.Occasion.UPGRADE,
            !installed
                ? Installation.NOT_YET
                : before.equals(Installation.NOT_YET) ? Installation.UPGRADED : before,
            RenderingNotes.renewalOf(next),
            false,
            false,
            RenderingNotes.deleteHooksOf(next));
    hooks.clear();
    approved.clear();
    completed = false;
    changed = true;
  }

  public synchronized Installation installation() {
    return new Installation(
        rendering != null
            ? rendering.installedAs()
            : history.isEmpty() ? Installation.NOT_YET : Installation.UNKNOWN,
        renewal == null ? "" : renewal.id(),
        renewal != null && renewal.underWay());
  }

  public synchronized Hook.Occasion occasion() {
    return rendering == null ? Hook.Occasion.INSTALL : rendering.occasion();
  }

  /** Asks for a chart's generated values to be made anew. */
  public synchronized void regenerate() {
    renewal = new Progress.Renewal(UUID.randomUUID().toString(), true);
    notices = List.of();
    changed = true;
  }

  /** Whether this round brings a chart's generated values anew. */
  public synchronized boolean regenerates() {
    return renewal != null
        && renewal.underWay()
        && rendering != null
        && rendering.renewal().equals(renewal.id());
  }

  /** They stand until the values are made anew together. */
  public synchronized List<String> notices() {
    return notices;
  }

  public synchronized void notice(List<String> more) {
    List<String> all =
        Stream.concat(notices.stream(), more.stream()).distinct().limit(HISTORY_LENGTH).toList();
    changed |= !all.equals(notices);
    notices = all;
  }

  public synchronized boolean hasDeleteHooks(Hook.Phase phase) {
    return rendering != null && rendering.deleteHooks().contains(phase);
  }

  /** They have run, or must not. */
  public synchronized void dropDeleteHooks(Hook.Phase phase) {
    if (rendering != null && hasDeleteHooks(phase)) {
      rendering =
          rendering.withDeleteHooks(
              rendering.deleteHooks().stream().filter(other -> other != phase).collect(toSet()));
      changed = true;
    }
  }

  /** An approval is noted for each item, so that it outlasts the plan, which shrinks as they go. */
  public synchronized void approve(Collection<String> items) {
    changed |= approved.addAll(items);
  }

  public synchronized boolean isApproved(String item) {
    return approved.contains(item);
  }

  public synchronized void spendApproval(String item) {
    changed |= approved.remove(item);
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

  /** Newest first. */
  public synchronized List<ApplicationStatus.Synced> history() {
    return history;
  }

  /** Whether the rendering of this round heads the history, maybe under an earlier commit. */
  public synchronized boolean recorded() {
    return rendering != null && rendering.recorded();
  }

  /** Every object of this revision has been applied. A commit that changes none is no news. */
  public synchronized void delivered(String revision, Instant now) {
    if (rendering == null || rendering.recorded()) {
      return;
    }
    if (history.isEmpty() || !history.get(0).revision().equals(revision)) {
      ApplicationStatus.Synced entry =
          new ApplicationStatus.Synced(
              revision, now.truncatedTo(ChronoUnit.SECONDS), trigger, false);
      history = Stream.concat(Stream.of(entry), history.stream()).limit(HISTORY_LENGTH).toList();
    }
    if (renewal != null && regenerates()) {
      renewal = new Progress.Renewal(renewal.id(), false);
    }
    rendering = rendering.delivered();
    changed = true;
  }

  /**
   * Notes how the newest entry of the history fares. A Pod may run for a moment before it crashes,
   * so trouble counts against the revision until {@code probation} has passed.
   */
  public synchronized void judge(boolean healthy, Duration probation, Instant now) {
    ApplicationStatus.Synced last = recorded() && !history.isEmpty() ? history.get(0) : null;
    if (last != null
        && !Objects.equals(last.healthy(), healthy)
        && (healthy || now.isBefore(last.syncedAt().plus(probation)))) {
      ApplicationStatus.Synced entry =
          new ApplicationStatus.Synced(last.revision(), last.syncedAt(), last.trigger(), healthy);
      history = Stream.concat(Stream.of(entry), history.stream().skip(1)).toList();
      changed = true;
    }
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
    boolean any = changed;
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
        history,
        rollback,
        canaries.equals(CanaryNotes.NONE) ? null : canaries,
        rendering,
        renewal,
        notices,
        List.copyOf(approved));
  }
}
