package dev.slipway.reconciler.canary;

import dev.slipway.common.controller.Report;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.canary.model.SourceRevision;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.render.BackgroundRendering;
import dev.slipway.reconciler.render.ChartInstallState;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.SourceRenderer;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.RevisionHistory;
import dev.slipway.reconciler.status.ApplicationPhases;
import dev.slipway.reconciler.status.CanaryReason;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rendering of the stable revision, which is made again after a restart. */
public final class StableRevision {

  private final ResourceKey key;
  private final SourceRenderer sources;
  private final BackgroundRendering rendering;
  private @Nullable SourceRevision asked;

  StableRevision(ResourceKey key, SourceRenderer sources, Runnable waker) {
    this.key = key;
    this.sources = sources;
    this.rendering = new BackgroundRendering(waker);
  }

  /**
   * The stored stable revision. An Application that has just been given {@code promotion} has none,
   * and uses the last revision that it synced, if that came from the same source.
   */
  public static Optional<SourceRevision> of(
      Inventory inventory, ApplicationSpec spec, Rendering head) {
    SourceRevision stored = inventory.tracker.canaries().stable();
    RevisionHistory revisions = inventory.revisions;
    ApplicationProgress.Round round = inventory.round();
    if (stored != null
        || revisions.history().isEmpty()
        || !round.sourceKey().equals(head.sourceKey())) {
      return Optional.ofNullable(stored);
    }
    boolean synced =
        revisions.recorded() || revisions.history().get(0).revision().equals(round.revision());
    String digest = revisions.isOf(head) ? head.digest() : null;
    SourceRevision last =
        new SourceRevision(
            round.revision(),
            round.sourceKey(),
            spec.source(),
            spec.targetNamespace(),
            spec.substitute(),
            spec.exclude(),
            digest);
    return synced ? Optional.of(last) : Optional.empty();
  }

  void keep(SourceRevision stable, Rendering its) {
    asked = stable;
    rendering.reset(its);
  }

  /**
   * @throws CanaryCoordinator.Blocked until it is there
   */
  Rendering render(SourceRevision stable, SyncContext context) {
    if (!stable.equals(asked)) {
      asked = stable;
      rendering.reset(null);
    }
    ChartInstallState current = context.inventory.revisions.installation();
    ChartInstallState kept = new ChartInstallState(current.installedAs(), current.renewal(), false);
    ApplicationSpec spec = stable.in(context.run.spec());
    Report fetching =
        Report.waiting(
            ApplicationPhases.SYNCING,
            BackgroundRendering.awaiting("stable revision " + stable.id()));
    try {
      return rendering
          .poll(() -> sources.render(key, spec, context.access, kept, stable.id()))
          .orElseThrow(() -> new CanaryCoordinator.Blocked(fetching));
    } catch (SourceException fault) {
      String message =
          "The stable revision " + stable.id() + " cannot be read: " + fault.obstacle().message();
      throw new CanaryCoordinator.Blocked(
          Report.waiting(ApplicationPhases.FAILED, CanaryReason.STABLE_UNAVAILABLE.because(message))
              .recheckAfter(BackgroundRendering.RETRY.plusMillis(1)));
    }
  }
}
