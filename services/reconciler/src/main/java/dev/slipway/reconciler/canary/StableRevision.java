package dev.slipway.reconciler.canary;

import dev.slipway.common.controller.Report;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.canary.model.Revision;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.source.Installation;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.source.Sources;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.Progress;
import dev.slipway.reconciler.status.Phases;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The rendering of the stable revision, which is made again after a restart. */
public final class StableRevision {
  private static final Duration RETRY = Duration.ofSeconds(5);

  private final ResourceKey key;
  private final Sources sources;
  private final Runnable waker;
  private @Nullable Revision asked;
  private CompletableFuture<Rendering> rendering = new CompletableFuture<>();
  private Instant askedAt = Instant.EPOCH;

  StableRevision(ResourceKey key, Sources sources, Runnable waker) {
    this.key = key;
    this.sources = sources;
    this.waker = waker;
  }

  /**
   * The stored one. An Application that has just been given {@code promotion} has none, and takes
   * the last revision that it synced, if that came from the same source.
   */
  public static Optional<Revision> of(Inventory inventory, ApplicationSpec spec, Rendering head) {
    Progress.Round round = inventory.round();
    return Optional.ofNullable(inventory.journal.canaries().stable())
        .or(
            () ->
                inventory.journal.renderings.history().stream()
                    .limit(1)
                    .filter(
                        last ->
                            (inventory.journal.renderings.recorded()
                                    || last.revision().equals(round.revision()))
                                && round.sourceKey().equals(head.sourceKey()))
                    .map(
                        last ->
                            new Revision(
                                round.revision(),
                                round.sourceKey(),
                                spec.source(),
                                spec.targetNamespace(),
                                inventory.journal.renderings.isOf(head) ? head.digest() : null))
                    .findFirst());
  }

  void keep(Revision stable, Rendering its) {
    asked = stable;
    rendering = CompletableFuture.completedFuture(its);
  }

  /**
   * @throws Canaries.Blocked until it is there
   */
  Rendering render(Revision stable, RunContext context, Installation installation) {
    Instant now = Instant.now();
    if (!stable.equals(asked)
        || (rendering.isCompletedExceptionally() && now.isAfter(askedAt.plus(RETRY)))) {
      asked = stable;
      askedAt = now;
      rendering =
          sources.render(
              key,
              stable.in(context.spec()),
              context.access(),
              new Installation(installation.installedAs(), installation.renewal(), false),
              stable.id());
      var unused = rendering.whenComplete((done, failure) -> waker.run());
    }
    if (!rendering.isDone()) {
      throw new Canaries.Blocked(
          Report.waiting(
              Phases.SYNCING,
              "Fetching",
              "Waiting for the stable revision " + stable.id(),
              "If this lasts, check the source's server."));
    }
    try {
      return rendering.join();
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof SourceFault fault)) {
        throw e;
      }
      throw new Canaries.Blocked(
          Report.waiting(
                  Phases.FAILED,
                  "StableUnavailable",
                  "The stable revision "
                      + stable.id()
                      + " cannot be read: "
                      + fault.obstacle().message(),
                  "Bring it back. To sync the source with no canary, take spec.promotion out.")
              .recheckAfter(RETRY.plusMillis(1)));
    }
  }
}
