package dev.slipway.reconciler.engine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.reconciler.canary.model.SourceRevision;
import dev.slipway.reconciler.render.BackgroundRendering;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.SourceFollower;
import dev.slipway.reconciler.render.SourceFollower.SourceStatus;
import dev.slipway.reconciler.render.SourceRenderer;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.status.ApplicationPhases;
import dev.slipway.reconciler.status.ApplicationReason;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries out {@code sync.manual}: stays at the last revision that a person let through. */
final class ManualSync {
  private final ResourceKey key;
  private final SourceRenderer sources;
  private final Inventory inventory;
  private final BackgroundRendering synced;
  private @Nullable Obstacle waiting;

  /** After a restore, the stored revision may be outdated, and healing to it would undo a sync. */
  ManualSync(
      ResourceKey key,
      SourceRenderer sources,
      Inventory inventory,
      boolean outdated,
      Runnable waker) {
    this.key = key;
    this.sources = sources;
    this.inventory = inventory;
    this.synced = new BackgroundRendering(waker);
    if (outdated) {
      inventory.tracker.manual(null);
    }
  }

  /** The source's status, with the synced revision in place of one that waits. */
  SourceStatus override(ApplicationSpec spec, Supplier<ClusterAccess> access, SourceStatus source) {
    Rendering head = source.rendering();
    boolean broken = source.obstacle() != null && !source.fetching();
    waiting = null;
    if (!spec.sync().manual()) {
      inventory.tracker.manual(null);
      synced.reset(null);
      return source;
    }
    if (broken) {
      // Otherwise the request would let some later commit through.
      inventory.dropSyncRequest();
    }
    if (head == null) {
      return source;
    }
    boolean asked =
        source.obstacle() == null
            && (inventory.syncAsked() || inventory.tracker.rollback() != null);
    if (asked || inventory.revisions.isOf(head)) {
      if (head.sourceKey().equals(SourceFollower.keyOf(spec))) {
        inventory.tracker.manual(SourceRevision.of(head, spec));
        synced.reset(head);
      }
      return source;
    }
    waiting =
        source.obstacle() != null
            ? source.obstacle()
            : ApplicationReason.WAITING_FOR_SYNC.because(
                "The source has changes at " + head.revision() + ", and sync.manual is set",
                key.name());
    Rendering kept = lastSynced(spec, access).orElse(null);
    return new SourceStatus(
        kept,
        kept == null || source.fetching() ? waiting : null,
        source.fetching(),
        source.recheck());
  }

  /** Being in step with an earlier revision is not Ready. */
  Report annotate(Report report) {
    if (waiting == null
        || !report.readiness().holds()
        || !(report.details() instanceof ApplicationStatus status)) {
      return report;
    }
    return Report.waiting(ApplicationPhases.WAITING, waiting)
        .withDetails(
            new ApplicationStatus(
                status.revision(),
                ApplicationStatus.SyncState.OUT_OF_SYNC,
                status.health(),
                status.history(),
                status.promotion(),
                status.rollouts()));
  }

  /** Empty unless it renders to just what was synced, which a changed Secret can prevent. */
  private Optional<Rendering> lastSynced(ApplicationSpec spec, Supplier<ClusterAccess> access) {
    SourceRevision last = inventory.tracker.manual();
    // A canary is always of the spec as it is now.
    if (last == null
        || (spec.promotion() != null && !last.sourceKey().equals(SourceFollower.keyOf(spec)))) {
      return Optional.empty();
    }
    try {
      return synced
          .poll(
              () ->
                  sources.render(
                      key,
                      last.in(spec),
                      access.get(),
                      inventory.revisions.installation(),
                      last.id()))
          .filter(inventory.revisions::isOf);
    } catch (SourceException unreadable) {
      return Optional.empty();
    }
  }
}
