package dev.slipway.reconciler.state;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.render.ChartInstallState;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Hook;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rendering that an Application is syncing, and the revisions that it synced before. */
public final class RevisionHistory {
  public static final int HISTORY_LENGTH = 20;

  private @Nullable StoredRendering rendering;
  private List<ApplicationStatus.Synced> history;
  private ApplicationProgress.@Nullable Renewal renewal;
  private List<String> notices;

  RevisionHistory(ApplicationProgress.Notes notes) {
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
   * Records the rendering that release 0.1.0 was syncing. That release stored only the revision.
   */
  synchronized void inherit(Rendering same, boolean completed) {
    boolean delivered = !history.isEmpty();
    rendering =
        new StoredRendering(
            same.digest(),
            history.size() > (completed ? 1 : 0) ? Hook.Occasion.UPGRADE : Hook.Occasion.INSTALL,
            delivered ? same.digest() : ChartInstallState.NOT_YET,
            "",
            delivered && history.get(0).revision().equals(same.revision()),
            true,
            StoredRendering.deleteHooksOf(same));
  }

  public synchronized boolean inherited() {
    return rendering != null && rendering.inherited();
  }

  /**
   * Switches to another rendering.
   *
   * @param foundInstalled whether the cluster has the objects; empty if it is the same cluster as
   *     before
   */
  synchronized void follow(Rendering next, Optional<Boolean> foundInstalled, boolean rolledBack) {
    String before = installation().installedAs();
    boolean byHelm =
        before.equals(ChartInstallState.NOT_YET) && next.chart() != null && next.chart().upgrade();
    boolean installed = byHelm || foundInstalled.orElse(!before.equals(ChartInstallState.NOT_YET));
    Hook.Occasion laterSync = rolledBack ? Hook.Occasion.ROLLBACK : Hook.Occasion.UPGRADE;
    String installedAs =
        before.equals(ChartInstallState.NOT_YET) ? ChartInstallState.UPGRADED : before;
    rendering =
        new StoredRendering(
            next.digest(),
            installed ? laterSync : Hook.Occasion.INSTALL,
            installed ? installedAs : ChartInstallState.NOT_YET,
            StoredRendering.renewalOf(next),
            false,
            false,
            StoredRendering.deleteHooksOf(next));
  }

  public synchronized ChartInstallState installation() {
    return new ChartInstallState(
        rendering != null
            ? rendering.installedAs()
            : history.isEmpty() ? ChartInstallState.NOT_YET : ChartInstallState.UNKNOWN,
        renewal == null ? "" : renewal.id(),
        renewal != null && renewal.underWay());
  }

  public synchronized Hook.Occasion occasion() {
    return rendering == null ? Hook.Occasion.INSTALL : rendering.occasion();
  }

  /** Asks for a chart's generated values to be made anew. */
  public synchronized void regenerate() {
    renewal = new ApplicationProgress.Renewal(UUID.randomUUID().toString(), true, List.of());
    notices = List.of();
  }

  /** Whether this round replaces a chart's generated values. */
  public synchronized boolean regenerates() {
    return renewal != null
        && renewal.underWay()
        && rendering != null
        && rendering.renewal().equals(renewal.id());
  }

  /**
   * Notes that an object has been written, so that a restart or a commit does not renew it again.
   */
  public synchronized void wrote(SyncPlan.Item item) {
    if (renewal != null
        && regenerates()
        && !item.manifest().generated().isEmpty()
        && !renewal.done().contains(item.id())) {
      renewal =
          renewal.withDone(Stream.concat(renewal.done().stream(), Stream.of(item.id())).toList());
    }
  }

  /** The objects that have the values of the last renewal. */
  public synchronized List<ObjectId> renewed() {
    return renewal == null ? List.of() : renewal.done();
  }

  /** Warnings about generated values. They stay until {@code sync --regenerate}. */
  public synchronized List<String> notices() {
    return notices;
  }

  public synchronized void notice(List<String> more) {
    notices =
        Stream.concat(notices.stream(), more.stream()).distinct().limit(HISTORY_LENGTH).toList();
  }

  /** The deletion phases whose hooks have yet to run. */
  public synchronized Set<Hook.Phase> deleteHooks() {
    return rendering == null ? Set.of() : new TreeSet<>(rendering.deleteHooks());
  }

  /** Marks a phase's hooks as done: they have run, or must not run. */
  public synchronized void dropDeleteHooks(Hook.Phase phase) {
    Set<Hook.Phase> left = deleteHooks();
    if (rendering != null && left.remove(phase)) {
      rendering = rendering.withDeleteHooks(left);
    }
  }

  /** Newest first. */
  public synchronized List<ApplicationStatus.Synced> history() {
    return history;
  }

  /** Whether this round's rendering is the newest in the history, maybe under an earlier commit. */
  public synchronized boolean recorded() {
    return rendering != null && rendering.recorded();
  }

  /** Adds a fully applied revision to the history, unless it changes no object. */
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
      renewal = renewal.withUnderWay(false);
    }
    rendering = rendering.delivered();
  }

  /**
   * Records whether the newest revision is healthy. A Pod may run briefly before it crashes, so the
   * revision can still turn unhealthy until {@code probation} has passed.
   */
  public synchronized void noteHealth(boolean healthy, Duration probation, Instant now) {
    ApplicationStatus.Synced last = recorded() && !history.isEmpty() ? history.get(0) : null;
    if (last != null
        && !Objects.equals(last.healthy(), healthy)
        && (healthy || now.isBefore(last.syncedAt().plus(probation)))) {
      ApplicationStatus.Synced entry =
          new ApplicationStatus.Synced(last.revision(), last.syncedAt(), last.trigger(), healthy);
      history = Stream.concat(Stream.of(entry), history.stream().skip(1)).toList();
    }
  }

  synchronized @Nullable StoredRendering current() {
    return rendering;
  }

  synchronized ApplicationProgress.Notes writeTo(ApplicationProgress.Notes notes) {
    return notes
        .withRendering(rendering)
        .withHistory(history)
        .withRenewal(renewal)
        .withNotices(notices);
  }
}
