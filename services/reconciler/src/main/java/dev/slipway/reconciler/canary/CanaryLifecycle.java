package dev.slipway.reconciler.canary;

import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.reconciler.canary.model.AttemptProgress;
import dev.slipway.reconciler.canary.model.CanaryAttempt;
import dev.slipway.reconciler.canary.model.CanaryNames;
import dev.slipway.reconciler.canary.model.CanaryProgress;
import dev.slipway.reconciler.canary.model.SourceRevision;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.render.SourceFollower.SourceStatus;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.reconciler.state.Inventory;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves an Application's canary attempt through its phases, and records how it ended. */
public final class CanaryLifecycle {
  private static final int ROLLOUTS_KEPT = 10;
  private static final int MOST_FORGOTTEN = 1000;

  /** Longer than any normal gap between two runs, back-off included. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(3);

  private final String name;
  private final String uid;
  private final Inventory inventory;
  private Instant lastActivity = Instant.EPOCH;

  CanaryLifecycle(String name, String uid, Inventory inventory) {
    this.name = name;
    this.uid = uid;
    this.inventory = inventory;
  }

  CanaryProgress state() {
    return inventory.tracker.canaries();
  }

  void setState(CanaryProgress next) {
    inventory.tracker.canaries(next);
  }

  /** The names of the current attempt, or else of the next. */
  CanaryNames names() {
    CanaryAttempt attempt = state().attempt();
    return attempt != null ? attempt.names() : CanaryNames.of(name, uid, state().attempts() + 1);
  }

  /**
   * Skips the numbers of attempts that a restored database lacks, since their Rollouts cannot be
   * used for another revision. A Rollout that still runs is deleted, as nothing would move its
   * traffic.
   */
  void skipForgotten(Run<?, ?, ?> run) {
    ChildRollouts rollouts = new ChildRollouts(run);
    while (state().attempt() == null && rollouts.exists(names().rollout())) {
      if (rollouts.runs(names().rollout())) {
        rollouts.delete(names().rollout());
      }
      setState(state().withNextNumber());
    }
  }

  /** Whether any attempt may have created the object, even one that a restored database lacks. */
  boolean mayHaveMade(ObjectId object) {
    return IntStream.rangeClosed(1, state().attempts() + MOST_FORGOTTEN)
        .anyMatch(attempt -> CanaryNames.of(name, uid, attempt).made(object));
  }

  /**
   * Updates an attempt. A change of traffic is committed at once, so that it can be undone after a
   * crash.
   */
  void update(Run<?, ?, ApplicationProgress> run, CanaryAttempt attempt, AttemptProgress next) {
    AttemptProgress last = attempt.progress();
    RolloutSpec.Ended ended = next.ended();
    setState(
        ended != null && ended.cause() == RolloutSpec.Cause.FAILED
            ? state().rejecting(attempt.withProgress(next), ended.message())
            : state().withAttempt(attempt.withProgress(next)));
    if (next.phase() != last.phase()
        || !Objects.equals(ended, last.ended())
        || !Objects.equals(next.wanted(), last.wanted())
        || !Objects.equals(next.carried(), last.carried())) {
      inventory.recordIntent(run);
    }
  }

  /** Records that this run could act on the canary, so that the time counts toward its timeout. */
  void recordActivity() {
    lastActivity = Instant.now();
  }

  /** Lets a rejected revision be tried again, or returns why not. */
  public Optional<String> retry() {
    if (state().rejected() == null) {
      return Optional.of("no revision was rolled back by its canary");
    }
    if (state().attempt() != null) {
      return Optional.of("its canary is still being taken away; try again when that is done");
    }
    setState(state().withRejected(null));
    return Optional.empty();
  }

  /**
   * Acts on the Rollout's outcome and on changes of the spec. It runs before the sync, and works
   * without the source. A null {@code sourceStatus} means that the Application is being deleted.
   */
  public void advance(
      Run<ApplicationSpec, ?, ApplicationProgress> run,
      Supplier<ClusterAccess> access,
      @Nullable SourceStatus sourceStatus,
      Function<ClusterAccess.Granted, SyncContext> connect) {
    Instant now = Instant.now();
    CanaryAttempt current = state().attempt();
    // After a restart, a suspension or an outage, restart the timeout: nothing was acted on
    // meanwhile.
    if (current != null && now.isAfter(lastActivity.plus(LONGEST_PAUSE))) {
      setState(state().withAttempt(current.withProgress(current.progress().waitingAfresh(now))));
    }
    CanaryAttempt running = in(AttemptProgress.Phase.RUNNING).orElse(null);
    if (running != null) {
      new ChildRollouts(run)
          .status(running)
          .map(RolloutStatus::outcome)
          .ifPresent(outcome -> applyOutcome(run, running, outcome, now));
    }
    in(AttemptProgress.Phase.RUNNING)
        .ifPresent(attempt -> endIfSuperseded(run, attempt, sourceStatus, now));
    boolean unwanted = sourceStatus == null || run.spec().promotion() == null;
    CanaryAttempt promoting = in(AttemptProgress.Phase.PROMOTING).orElse(null);
    if (promoting != null && unwanted) {
      if (promoting.progress().ended() == null) {
        endIfSuperseded(run, promoting, sourceStatus, now);
      } else {
        update(
            run, promoting, promoting.progress().entering(AttemptProgress.Phase.WITHDRAWING, now));
      }
    }
    in(AttemptProgress.Phase.WITHDRAWING)
        .ifPresent(attempt -> withdraw(access.get(), attempt, connect, unwanted, now));
  }

  private void endIfSuperseded(
      Run<ApplicationSpec, ?, ApplicationProgress> run,
      CanaryAttempt attempt,
      @Nullable SourceStatus sourceStatus,
      Instant now) {
    whySuperseded(attempt, run.spec(), sourceStatus)
        .map(why -> attempt.progress().ending(RolloutSpec.Cause.SUPERSEDED, why, now))
        .ifPresent(ended -> update(run, attempt, ended));
  }

  /** Returns stable to its previous revision, because it failed to run the promoted one. */
  void revert(
      Run<?, ?, ApplicationProgress> run,
      CanaryAttempt attempt,
      RolloutSpec.Cause cause,
      String why) {
    setState(state().withStable(attempt.replaced()));
    update(run, attempt, attempt.progress().reverting(cause, why, Instant.now()));
  }

  private void withdraw(
      ClusterAccess access,
      CanaryAttempt attempt,
      Function<ClusterAccess.Granted, SyncContext> connect,
      boolean unwanted,
      Instant now) {

    Optional<String> wait =
        access instanceof ClusterAccess.Granted granted
            ? new CanaryWithdrawal(connect.apply(granted), attempt, unwanted, now)
                .run(this::recordActivity)
            : Optional.of(((ClusterAccess.Denied) access).message());
    if (wait.isPresent()) {
      setState(
          state().withAttempt(attempt.withProgress(attempt.progress().withWaitingFor(wait.get()))));
    } else {
      setState(state().withAttempt(null).withFormer(attempt));
    }
  }

  /** Brings the Rollouts up to date. */
  void updateRollouts(Run<ApplicationSpec, ?, ?> run) {
    ChildRollouts rollouts = new ChildRollouts(run);
    String cluster = run.spec().clusterRef();
    CanaryAttempt former = state().former();
    // A Rollout that missed the end of its canary would stay Promoting for ever.
    Stream<RolloutObservation> unseen =
        state().unacknowledged().stream().filter(each -> rollouts.showsCanary(each.name()));
    Stream<RolloutObservation> ended =
        Stream.ofNullable(former).map(over -> over.observation(cluster));
    setState(state().withUnacknowledged(Stream.concat(unseen, ended).distinct().toList()));
    if (former != null) {
      rollouts.request(former.names().rollout(), former.rollout(cluster));
      if (rollouts.status(former).map(RolloutStatus::outcome).isPresent()) {
        setState(state().withFormer(null));
      }
    }
    CanaryAttempt attempt = state().attempt();
    if (attempt != null) {
      rollouts.request(attempt.names().rollout(), attempt.rollout(cluster));
      rollouts.delete(CanaryNames.of(name, uid, state().attempts() - ROLLOUTS_KEPT).rollout());
    }
  }

  Optional<CanaryAttempt> in(AttemptProgress.Phase phase) {
    return Optional.ofNullable(state().attempt())
        .filter(attempt -> attempt.progress().phase() == phase);
  }

  private void applyOutcome(
      Run<?, ?, ApplicationProgress> run,
      CanaryAttempt attempt,
      RolloutStatus.Outcome outcome,
      Instant now) {
    AttemptProgress.Phase next = AttemptProgress.Phase.WITHDRAWING;
    SourceRevision replaced = null;
    switch (outcome.result()) {
      case PROMOTED -> {
        next = AttemptProgress.Phase.PROMOTING;
        replaced = state().stable();
        setState(state().withStable(attempt.revision()).withHeld(null));
        inventory.renewRound(CanaryCoordinator.PROMOTION);
      }
      case ROLLED_BACK -> setState(state().rejecting(attempt, outcome.message()));
      case SUPERSEDED -> {}
    }
    update(run, attempt.withReplaced(replaced), attempt.progress().entering(next, now));
  }

  private Optional<String> whySuperseded(
      CanaryAttempt attempt, ApplicationSpec spec, @Nullable SourceStatus sourceStatus) {
    if (sourceStatus == null) {
      return Optional.of("The Application is being deleted");
    }
    if (!attempt.settings().equals(spec.promotion())) {
      return Optional.of(
          spec.promotion() == null ? "spec.promotion was taken out" : "spec.promotion was changed");
    }
    ApplicationProgress.Rollback rollback = inventory.tracker.rollback();
    if (rollback != null) {
      return Optional.of("The Application was taken back to " + rollback.to());
    }
    return Optional.ofNullable(sourceStatus.rendering())
        .filter(head -> !attempt.revision().is(head))
        .map(
            head ->
                head.revision().equals(attempt.revision().id())
                    ? "spec.source was changed"
                    : "The source has moved on to " + head.revision());
  }
}
