package dev.slipway.reconciler.state;

import static java.util.stream.Collectors.toSet;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.reconciler.manifest.Hook;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.source.Installation;
import dev.slipway.reconciler.source.Rendering;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an Application remembers of the rendering that it syncs, and of those that came before. */
public final class Renderings {
  public static final int HISTORY_LENGTH = 20;

  private @Nullable RenderingNotes rendering;
  private List<ApplicationStatus.Synced> history;
  private Progress.@Nullable Renewal renewal;
  private List<String> notices;
  private boolean changed;

  Renderings(Progress.Notes notes) {
    rendering = notes.rendering();
    history = notes.history();
    renewal = notes.renewal();
    notices = notes.notices();
  }

  /** Whether it is the rendering of this round, at whatever revision. */
  public synchronized boolean isOf(Rendering next) {
    return rendering != null && rendering.isOf(next);
  }

  /**
   * Takes note of the rendering that release 0.1.0 was syncing, of which it stored only the
   * revision.
   */
  synchronized void inherit(Rendering same, boolean completed) {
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

  /**
   * Goes on to another rendering.
   *
   * @param foundInstalled what a look at the cluster says, if it may be another than before
   */
  synchronized void follow(Rendering next, Optional<Boolean> foundInstalled, boolean rolledBack) {
    String before = installation().installedAs();
    boolean byHelm =
        before.equals(Installation.NOT_YET) && next.chart() != null && next.chart().upgrade();
    boolean installed = byHelm || foundInstalled.orElse(!before.equals(Installation.NOT_YET));
    rendering =
        new RenderingNotes(
            next.digest(),
            !installed
                ? Hook.Occasion.INSTALL
                : rolledBack ? Hook.Occasion.ROLLBACK : Hook.Occasion.UPGRADE,
            !installed
                ? Installation.NOT_YET
                : before.equals(Installation.NOT_YET) ? Installation.UPGRADED : before,
            RenderingNotes.renewalOf(next),
            false,
            false,
            RenderingNotes.deleteHooksOf(next));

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
    renewal = new Progress.Renewal(UUID.randomUUID().toString(), true, List.of());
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

  /**
   * Notes that an object has been written, so that a restart or a commit does not renew it again.
   */
  public synchronized void wrote(Plan.Item item) {
    if (renewal != null
        && regenerates()
        && !item.manifest().generated().isEmpty()
        && !renewal.done().contains(item.id())) {
      renewal =
          new Progress.Renewal(
              renewal.id(),
              true,
              Stream.concat(renewal.done().stream(), Stream.of(item.id())).toList());
      changed = true;
    }
  }

  /** The objects that have the values of the last renewal. */
  public synchronized List<ObjectId> renewed() {
    return renewal == null ? List.of() : renewal.done();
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

  /** Newest first. */
  public synchronized List<ApplicationStatus.Synced> history() {
    return history;
  }

  /** Whether the rendering of this round heads the history, maybe under an earlier commit. */
  public synchronized boolean recorded() {
    return rendering != null && rendering.recorded();
  }

  /** Every object of this revision has been applied. A commit that changes none is no news. */
  public synchronized void delivered(String revision, String trigger, Instant now) {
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
      renewal = new Progress.Renewal(renewal.id(), false, renewal.done());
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

  synchronized @Nullable RenderingNotes current() {
    return rendering;
  }

  synchronized Progress.@Nullable Renewal renewal() {
    return renewal;
  }

  synchronized boolean takeChanged() {
    boolean any = changed;
    changed = false;
    return any;
  }
}
