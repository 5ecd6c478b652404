package dev.slipway.reconciler.engine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.reconciler.render.BackgroundRendering;
import dev.slipway.reconciler.render.ChartInstallState;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.SourceFollower;
import dev.slipway.reconciler.render.SourceFollower.SourceStatus;
import dev.slipway.reconciler.render.SourceRenderer;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.status.ApplicationReason;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out {@code slipway rollback}: syncs an earlier revision until the source changes. */
final class ManualRollback {

  private final ResourceKey key;
  private final SourceRenderer sources;
  private final Inventory inventory;
  private final BackgroundRendering earlier;

  ManualRollback(ResourceKey key, SourceRenderer sources, Inventory inventory, Runnable waker) {
    this.key = key;
    this.sources = sources;
    this.inventory = inventory;
    this.earlier = new BackgroundRendering(waker);
  }

  /**
   * Starts a rollback, or returns why it is refused.
   *
   * @param target a revision of the history, or the start of one; null for the one before
   */
  Optional<String> request(
      ApplicationSpec spec, SourceStatus sourceStatus, @Nullable String target) {
    if (!spec.source().inline().isEmpty()) {
      return Optional.of(
          "an inline source keeps no earlier revision; apply the earlier spec again");
    }
    Rendering head = sourceStatus.rendering();
    if (head == null) {
      return Optional.of("the source has not been read yet; try again when it has");
    }
    ApplicationProgress.Rollback current = inventory.tracker.rollback();
    String from = current == null ? head.revision() : current.from();
    List<String> history =
        inventory.revisions.history().stream().map(ApplicationStatus.Synced::revision).toList();
    List<String> matches = target == null ? lastHealthy(from) : named(target, history, from);
    if (matches.size() != 1) {
      String fault =
          target == null
              ? "no earlier revision was healthy; name one with --to"
              : (matches.isEmpty() ? "no revision" : "more than one revision")
                  + " of the history starts with "
                  + target;
      return Optional.of(fault + "; see slipway history application " + key.name());
    }
    String to = matches.get(0);
    inventory.tracker.rollBack(
        to.equals(from)
            ? null
            : new ApplicationProgress.Rollback(
                to,
                from,
                head.sourceKey(),
                current == null ? head.digest() : current.fromDigest()));
    earlier.reset(null);
    return Optional.empty();
  }

  // A rollback is added to the history too, so search on from the revision's oldest entry.
  private List<String> lastHealthy(String from) {
    ApplicationProgress.Rollback current = inventory.tracker.rollback();
    List<ApplicationStatus.Synced> history = inventory.revisions.history();
    List<String> revisions = history.stream().map(ApplicationStatus.Synced::revision).toList();
    return history.stream()
        .skip(
            current != null
                ? revisions.lastIndexOf(current.to()) + 1
                : inventory.revisions.recorded() ? 1 : 0)
        .filter(entry -> !Objects.equals(entry.healthy(), false))
        .map(ApplicationStatus.Synced::revision)
        .filter(
            revision -> !revision.equals(inventory.round().revision()) && !revision.equals(from))
        .limit(1)
        .toList();
  }

  private static List<String> named(String target, List<String> history, String from) {
    List<String> known = Stream.concat(history.stream(), Stream.of(from)).distinct().toList();
    return known.contains(target)
        ? List.of(target)
        : known.stream().filter(revision -> revision.startsWith(target)).toList();
  }

  /** The source's status, with the earlier revision in place of the newest during a rollback. */
  SourceStatus override(
      ApplicationSpec spec, Supplier<ClusterAccess> access, SourceStatus sourceStatus) {
    ApplicationProgress.Rollback rollback = inventory.tracker.rollback();
    Rendering head = sourceStatus.rendering();
    if (rollback == null) {
      return sourceStatus;
    }
    if (head != null && sourceStatus.obstacle() == null && !rollback.appliesTo(head)) {
      inventory.tracker.rollBack(null);
      earlier.reset(null);
      return sourceStatus;
    }
    if (!rollback.sourceKey().equals(SourceFollower.keyOf(spec))) {
      // The new source is not read yet, and the old revision must not be rendered by the new spec.
      return new SourceStatus(
          earlier.ifSucceeded(),
          sourceStatus.obstacle(),
          sourceStatus.fetching(),
          sourceStatus.recheck());
    }
    ChartInstallState installation = inventory.revisions.installation();
    Optional<Rendering> rendering;
    try {
      // After a restart the follower has this revision from its cache, even if the server is down.
      rendering =
          earlier.poll(
              () ->
                  head != null && head.revision().equals(rollback.to())
                      ? CompletableFuture.completedFuture(head)
                      : sources.render(key, spec, access.get(), installation, rollback.to()));
    } catch (SourceException fault) {
      return new SourceStatus(null, fault.obstacle(), false, BackgroundRendering.RETRY);
    }
    if (rendering.isEmpty()) {
      return new SourceStatus(
          null,
          BackgroundRendering.awaiting("revision " + rollback.to()),
          true,
          sourceStatus.recheck());
    }
    // A requested sync first waits to hear whether the source has moved on.
    boolean waits = sourceStatus.fetching() && inventory.syncAsked();
    return new SourceStatus(
        rendering.get(), waits ? sourceStatus.obstacle() : null, waits, sourceStatus.recheck());
  }

  /** Adds the RolledBack condition, with any problem of the source. */
  Report annotate(Report report, SourceStatus source) {
    ApplicationProgress.Rollback rollback = inventory.tracker.rollback();
    if (rollback == null) {
      return report;
    }
    Obstacle trouble = source.fetching() ? null : source.obstacle();
    String message =
        "Kept at %s until the source moves on from %s%s"
            .formatted(
                rollback.to(), rollback.from(), trouble == null ? "" : ". " + trouble.message());
    return report.withCondition("RolledBack", true, ApplicationReason.ROLLED_BACK.because(message));
  }
}
