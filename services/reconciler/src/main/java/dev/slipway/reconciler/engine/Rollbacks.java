package dev.slipway.reconciler.engine;

import dev.slipway.common.controller.Report;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.source.SourceFollower;
import dev.slipway.reconciler.source.SourceFollower.Reading;
import dev.slipway.reconciler.source.Sources;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.Progress;
import dev.slipway.reconciler.status.Obstacle;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts an earlier revision in the place of the source's, until the source moves on. */
final class Rollbacks {
  private static final Duration RETRY = Duration.ofSeconds(5);

  private final ResourceKey key;
  private final Sources sources;
  private final Inventory inventory;
  private final Runnable waker;
  private @Nullable CompletableFuture<Rendering> earlier;
  private Instant askedAt = Instant.EPOCH;

  Rollbacks(ResourceKey key, Sources sources, Inventory inventory, Runnable waker) {
    this.key = key;
    this.sources = sources;
    this.inventory = inventory;
    this.waker = waker;
  }

  /**
   * Takes a request, and returns why not if it cannot.
   *
   * @param target a revision of the history, or the start of one; null for the one before
   */
  Optional<String> request(ApplicationSpec spec, Reading reading, @Nullable String target) {
    if (!spec.source().inline().isEmpty()) {
      return Optional.of(
          "an inline source keeps no earlier revision; apply the earlier spec again");
    }
    Rendering head = reading.rendering();
    if (head == null) {
      return Optional.of("the source has not been read yet; try again when it has");
    }
    Progress.Rollback current = inventory.journal.rollback();
    String from = current == null ? head.revision() : current.from();
    List<String> history =
        inventory.journal.renderings.history().stream()
            .map(ApplicationStatus.Synced::revision)
            .toList();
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
    inventory.journal.rollBack(
        to.equals(from)
            ? null
            : new Progress.Rollback(
                to,
                from,
                head.sourceKey(),
                current == null ? head.digest() : current.fromDigest()));
    earlier = null;
    return Optional.empty();
  }

  // Each rollback heads the history as well, so the way back goes on from the revision's first
  // entry.
  private List<String> lastHealthy(String from) {
    Progress.Rollback current = inventory.journal.rollback();
    List<ApplicationStatus.Synced> history = inventory.journal.renderings.history();
    List<String> revisions = history.stream().map(ApplicationStatus.Synced::revision).toList();
    return history.stream()
        .skip(
            current != null
                ? revisions.lastIndexOf(current.to()) + 1
                : inventory.journal.renderings.recorded() ? 1 : 0)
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

  /** The reading that a sync goes by. */
  Reading override(RunContext context, Reading reading) {
    Progress.Rollback rollback = inventory.journal.rollback();
    Rendering head = reading.rendering();
    if (rollback == null) {
      return reading;
    }
    if (head != null && reading.obstacle() == null && !rollback.standsFor(head)) {
      inventory.journal.rollBack(null);
      earlier = null;
      return reading;
    }
    if (!rollback.sourceKey().equals(SourceFollower.keyOf(context.spec()))) {
      // The new source is not read yet, and the old revision must not be rendered by the new spec.
      Rendering kept =
          earlier != null && earlier.isDone() && !earlier.isCompletedExceptionally()
              ? earlier.join()
              : null;
      return new Reading(kept, reading.obstacle(), reading.fetching(), reading.recheck());
    }
    CompletableFuture<Rendering> rendering = render(context, rollback, head);
    if (!rendering.isDone()) {
      Obstacle unread =
          new Obstacle(
              "Fetching",
              "Waiting for the revision " + rollback.to(),
              "If this lasts, check the source's server.");
      return new Reading(null, unread, true, reading.recheck());
    }
    try {
      // A sync that was asked for waits to hear whether the source has moved on.
      boolean waits = reading.fetching() && inventory.syncAsked();
      return new Reading(
          rendering.join(), waits ? reading.obstacle() : null, waits, reading.recheck());
    } catch (CompletionException e) {
      if (e.getCause() instanceof SourceFault fault) {
        return new Reading(null, fault.obstacle(), false, RETRY);
      }
      throw e;
    }
  }

  /**
   * Adds to a report that the Application is held back, and what keeps the source from moving on.
   */
  Report annotate(Report report, Reading source) {
    Progress.Rollback rollback = inventory.journal.rollback();
    if (rollback == null) {
      return report;
    }
    Obstacle trouble = source.fetching() ? null : source.obstacle();
    return report.withCondition(
        "RolledBack",
        true,
        "RolledBack",
        "Kept at %s until the source moves on from %s%s"
            .formatted(
                rollback.to(), rollback.from(), trouble == null ? "" : ". " + trouble.message()));
  }

  private CompletableFuture<Rendering> render(
      RunContext context, Progress.Rollback rollback, @Nullable Rendering head) {
    Instant now = Instant.now();
    if (earlier == null
        || (earlier.isCompletedExceptionally() && now.isAfter(askedAt.plus(RETRY)))) {
      askedAt = now;
      // After a restart the follower has it from its cache, whether or not the server answers.
      if (head != null && head.revision().equals(rollback.to())) {
        earlier = CompletableFuture.completedFuture(head);
      } else {
        earlier =
            sources.render(
                key,
                context.spec(),
                context.access(),
                inventory.journal.renderings.installation(),
                rollback.to());
        var unused = earlier.whenComplete((done, failure) -> waker.run());
      }
    }
    return earlier;
  }
}
