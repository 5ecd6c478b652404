package dev.slipway.reconciler.canary;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.reconciler.canary.model.Attempt;
import dev.slipway.reconciler.canary.model.CanaryNotes;
import dev.slipway.reconciler.canary.model.Course;
import dev.slipway.reconciler.canary.model.Names;
import dev.slipway.reconciler.canary.model.Revision;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.run.RunContext;
import dev.slipway.reconciler.source.SourceFollower.Reading;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ends an Application's attempt when its Rollout or the world says so, and remembers how it ended.
 */
public final class Attempts {
  private static final int ROLLOUTS_KEPT = 10;
  private static final int MOST_FORGOTTEN = 1000;

  /** Longer than the pause between two runs that get through, back-off included. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(3);

  private final String name;
  private final String uid;
  private final Inventory inventory;
  private Instant drivenAt = Instant.EPOCH;

  Attempts(String name, String uid, Inventory inventory) {
    this.name = name;
    this.uid = uid;
    this.inventory = inventory;
  }

  CanaryNotes notes() {
    return inventory.journal.canaries();
  }

  void note(CanaryNotes next) {
    inventory.journal.canaries(next);
  }

  /** Those of the attempt that is under way, or else of the next. */
  Names names() {
    Attempt attempt = notes().attempt();
    return attempt != null ? attempt.names() : Names.of(name, uid, notes().attempts() + 1);
  }

  /**
   * Counts the attempts that a restored database has forgotten, whose Rollouts could not take
   * another revision. One that still runs has nobody to move its traffic, and goes.
   */
  void skipForgotten(RunContext context) {
    while (notes().attempt() == null && context.rollouts().exists(names().rollout())) {
      if (context.rollouts().runs(names().rollout())) {
        context.rollouts().delete(names().rollout());
      }
      note(notes().skippingANumber());
    }
  }

  /** By any attempt, also one that a restored database has forgotten. */
  boolean mayHaveMade(ObjectId object) {
    return IntStream.rangeClosed(1, notes().attempts() + MOST_FORGOTTEN)
        .anyMatch(attempt -> Names.of(name, uid, attempt).made(object));
  }

  /**
   * Stores a course at once if it moves traffic, so that a crash cannot lose what must be undone.
   */
  void follow(RunContext context, Attempt attempt, Course next) {
    Course last = attempt.course();
    RolloutSpec.Ended ended = next.ended();
    note(
        ended != null && ended.cause() == RolloutSpec.Cause.FAILED
            ? notes().rejecting(attempt.with(next), ended.message())
            : notes().withAttempt(attempt.with(next)));
    if (next.phase() != last.phase()
        || !Objects.equals(ended, last.ended())
        || !Objects.equals(next.wanted(), last.wanted())
        || !Objects.equals(next.carried(), last.carried())) {
      context.recordIntent(inventory.snapshot());
    }
  }

  /** Notes that this run could do its part, so that the time of a wait counts. */
  void driven() {
    drivenAt = Instant.now();
  }

  /** Takes a request to try a rejected revision again, and returns why not if it cannot. */
  public Optional<String> retry() {
    if (notes().rejected() == null) {
      return Optional.of("no revision was rolled back by its canary");
    }
    if (notes().attempt() != null) {
      return Optional.of("its canary is still being taken away; try again when that is done");
    }
    note(notes().forgiving());
    return Optional.empty();
  }

  /**
   * Comes before the sync, and needs no source. With no {@code reading}, the Application is being
   * deleted.
   */
  public void settle(
      RunContext context,
      @Nullable Reading reading,
      Function<ClusterAccess.Granted, Pass> connect) {
    Instant now = Instant.now();
    Attempt current = notes().attempt();
    // After a restart, a suspension or an outage, what it waits for may never have been asked for.
    if (current != null && now.isAfter(drivenAt.plus(LONGEST_PAUSE))) {
      note(notes().withAttempt(current.with(current.course().waitingAfresh(now))));
    }
    in(Course.Phase.RUNNING)
        .ifPresent(
            attempt ->
                context
                    .rollouts()
                    .status(attempt)
                    .map(RolloutStatus::outcome)
                    .ifPresent(outcome -> conclude(context, attempt, outcome, now)));
    in(Course.Phase.RUNNING)
        .ifPresent(
            attempt ->
                overtaken(attempt, context.spec(), reading)
                    .ifPresent(
                        why ->
                            follow(
                                context,
                                attempt,
                                attempt.course().ending(RolloutSpec.Cause.SUPERSEDED, why, now))));
    boolean dismissed = reading == null || context.spec().promotion() == null;
    in(Course.Phase.PROMOTING)
        .filter(attempt -> dismissed)
        .ifPresent(
            attempt -> {
              Course course = attempt.course();
              String why = overtaken(attempt, context.spec(), reading).orElseThrow();
              follow(
                  context,
                  attempt,
                  course.ended() == null
                      ? course.ending(RolloutSpec.Cause.SUPERSEDED, why, now)
                      : course.entering(Course.Phase.WITHDRAWING, now));
            });
    in(Course.Phase.WITHDRAWING)
        .ifPresent(attempt -> withdraw(context, attempt, connect, dismissed, now));
  }

  /** Gives stable the revision that it had, since it does not run the one that has passed. */
  void revert(RunContext context, Attempt attempt, RolloutSpec.Cause cause, String why) {
    note(notes().withStable(attempt.replaced()));
    follow(context, attempt, attempt.course().reverting(cause, why, Instant.now()));
  }

  private void withdraw(
      RunContext context,
      Attempt attempt,
      Function<ClusterAccess.Granted, Pass> connect,
      boolean dismissed,
      Instant now) {
    ClusterAccess access = context.access();
    Optional<String> wait =
        access instanceof ClusterAccess.Granted granted
            ? new Withdrawal(connect.apply(granted), attempt, dismissed, now).run(this::driven)
            : Optional.of(((ClusterAccess.Denied) access).message());
    note(
        notes()
            .withAttempt(
                wait.map(what -> attempt.with(attempt.course().waiting(what))).orElse(null)));
    if (wait.isEmpty()) {
      note(notes().withFormer(attempt));
    }
  }

  /** Brings the Rollouts up to date. */
  void tell(RunContext context) {
    Attempt former = notes().former();
    // A Rollout that missed the end of its canary would stay Promoting for ever.
    note(
        notes()
            .withUnacknowledged(
                Stream.concat(
                        notes().unacknowledged().stream()
                            .filter(seen -> context.rollouts().showsCanary(seen.name())),
                        Stream.ofNullable(former)
                            .map(over -> over.observation(context.spec().clusterRef())))
                    .distinct()
                    .toList()));
    if (former != null) {
      request(context, former);
      if (context.rollouts().status(former).map(RolloutStatus::outcome).isPresent()) {
        note(notes().withFormer(null));
      }
    }
    Attempt attempt = notes().attempt();
    if (attempt != null) {
      request(context, attempt);
      context.rollouts().delete(Names.of(name, uid, notes().attempts() - ROLLOUTS_KEPT).rollout());
    }
  }

  Optional<Attempt> in(Course.Phase phase) {
    return Optional.ofNullable(notes().attempt())
        .filter(attempt -> attempt.course().phase() == phase);
  }

  private static void request(RunContext context, Attempt attempt) {
    context
        .rollouts()
        .request(attempt.names().rollout(), attempt.rollout(context.spec().clusterRef()));
  }

  private void conclude(
      RunContext context, Attempt attempt, RolloutStatus.Outcome outcome, Instant now) {
    Course.Phase next = Course.Phase.WITHDRAWING;
    Revision replaced = null;
    switch (outcome.result()) {
      case PROMOTED -> {
        next = Course.Phase.PROMOTING;
        replaced = notes().stable();
        note(notes().withStable(attempt.revision()).holding(null));
        inventory.renewRound(Canaries.PROMOTION);
      }
      case ROLLED_BACK -> note(notes().rejecting(attempt, outcome.message()));
      case SUPERSEDED -> {}
    }
    follow(context, attempt.replacing(replaced), attempt.course().entering(next, now));
  }

  private Optional<String> overtaken(
      Attempt attempt, ApplicationSpec spec, @Nullable Reading reading) {
    if (reading == null) {
      return Optional.of("The Application is being deleted");
    }
    if (!attempt.settings().equals(spec.promotion())) {
      return Optional.of(
          spec.promotion() == null ? "spec.promotion was taken out" : "spec.promotion was changed");
    }
    Progress.Rollback rollback = inventory.journal.rollback();
    if (rollback != null) {
      return Optional.of("The Application was taken back to " + rollback.to());
    }
    return Optional.ofNullable(reading.rendering())
        .filter(head -> !attempt.revision().is(head))
        .map(
            head ->
                head.revision().equals(attempt.revision().id())
                    ? "spec.source was changed"
                    : "The source has moved on to " + head.revision());
  }
}
