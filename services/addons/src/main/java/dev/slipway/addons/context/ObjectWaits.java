package dev.slipway.addons.context;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.ObjectReadiness;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.model.Durations;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Obstacle;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * The state of a step that waits for objects. Past its timeout the step has failed, but it keeps
 * waiting.
 */
public final class ObjectWaits {
  private static final int OBJECTS_NAMED = 3;
  private static final Duration KIND_RECHECK = Duration.ofSeconds(1);

  private ObjectWaits() {}

  /** For objects that are not ready yet. */
  public static StepState untilReady(
      StepContext context, ObjectReadiness readiness, Instant since, Duration timeout) {
    if (readiness.kindMissing()) {
      context.recheckAfter(KIND_RECHECK);
    }
    String waiting = "waiting for " + Excerpts.list(readiness.awaited(), OBJECTS_NAMED);
    String late = "not ready within " + Durations.format(timeout) + "; still " + waiting;
    return state(
        context, since.plus(timeout), AddonReason.WAITING_FOR_OBJECTS.because(waiting), late);
  }

  /**
   * Empty once the item's deleted objects are gone. This must be awaited, because the next item to
   * be removed may be the controller that finalizes them.
   */
  public static Optional<StepState> untilDeleted(
      StepContext context, TrackedItem tracked, Duration timeout) {
    TargetCluster target = context.target();
    tracked.leaving =
        tracked.leaving.stream()
            .filter(object -> target.read(object).filter(TargetCluster::isTerminating).isPresent())
            .toList();
    if (tracked.leaving.isEmpty()) {
      return Optional.empty();
    }
    target.watch(tracked.leaving.get(0));
    int others = tracked.leaving.size() - 1;
    String message =
        target.describe(tracked.leaving.get(0))
            + (others == 0 ? " is" : " and " + others + " more are")
            + " still being deleted";
    Obstacle waiting = AddonReason.WAITING_FOR_DELETION.because(message);
    return Optional.of(state(context, tracked.startWaiting().plus(timeout), waiting, message));
  }

  private static StepState state(
      StepContext context, Instant deadline, Obstacle waiting, String lateMessage) {
    if (Instant.now().isBefore(deadline)) {
      context.recheckAt(deadline);
      return new StepState.Working(waiting);
    }
    return new StepState.Failed(
        AddonReason.TIMED_OUT.because(lateMessage).withAdvice(waiting.advice()), true);
  }
}
