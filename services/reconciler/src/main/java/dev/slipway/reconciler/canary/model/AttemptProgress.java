package dev.slipway.reconciler.canary.model;

import dev.slipway.model.Durations;
import dev.slipway.model.kinds.promotion.CanaryState.Reached;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec.Ended;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The state of a canary attempt.
 *
 * @param wanted the step that the Rollout asks for
 * @param carried the step whose traffic the canary gets. It follows {@code wanted} once the canary
 *     has enough Pods
 * @param since when the present wait began
 * @param ended set if the reconciler, and not the Rollout, has ended the attempt
 */
@RecordBuilder
public record AttemptProgress(
    Phase phase,
    @Nullable Wanted wanted,
    @Nullable Wanted carried,
    @Nullable Reached reached,
    @Nullable String waitingFor,
    @Nullable Instant since,
    @Nullable Ended ended)
    implements AttemptProgressBuilder.With {
  public static final AttemptProgress START =
      new AttemptProgress(Phase.RUNNING, null, null, null, null, null, null);

  /** In the order in which they come. */
  public enum Phase {
    RUNNING,
    /**
     * The canary has passed, and serves until the stable Deployments run its revision or, if the
     * attempt has ended, the one before.
     */
    PROMOTING,
    /** Traffic goes back to the stable Deployments, and then the canary is deleted. */
    WITHDRAWING
  }

  public AttemptProgress entering(Phase next, Instant now) {
    return withPhase(next).withWaitingFor(null).withSince(now);
  }

  public AttemptProgress ending(RolloutSpec.Cause cause, String message, Instant now) {
    return entering(Phase.WITHDRAWING, now).withEnded(new Ended(cause, message));
  }

  /** Stable failed to run the promoted revision, and goes back to the one before. */
  public AttemptProgress reverting(RolloutSpec.Cause cause, String message, Instant now) {
    return ending(cause, message, now).entering(Phase.PROMOTING, now);
  }

  /** Restarts the timeout of the current wait, if there is one. */
  public AttemptProgress waitingAfresh(Instant now) {
    return since == null ? this : withSince(now);
  }

  public boolean overdue(Duration timeout, Instant now) {
    return since != null && now.isAfter(since.plus(timeout));
  }

  /**
   * The next state of a running attempt.
   *
   * @param routeLag what keeps the HTTPRoute from carrying the traffic of {@code step}, if anything
   */
  public AttemptProgress advance(
      Wanted step,
      List<ReplicaSplit> splits,
      @Nullable String routeLag,
      Duration timeout,
      Instant now) {
    if (step.shadow() && splits.stream().noneMatch(split -> split.workload().routed())) {
      return ending(
          RolloutSpec.Cause.FAILED,
          "Step "
              + step.step()
              + " mirrors traffic, which needs spec.promotion.httpRoute to name an HTTPRoute of the"
              + " stable revision that leads to a changed Deployment",
          now);
    }
    Wanted before = carried;
    boolean down = before != null && splits.stream().anyMatch(split -> split.isDownAt(before));
    Wanted sent =
        splits.stream().allMatch(split -> split.canCarry(step)) ? step : down ? null : before;
    String lag =
        splits.stream()
            .flatMap(split -> split.canaryLag(step, before).stream())
            .findFirst()
            .or(
                () ->
                    step.equals(before)
                        ? Optional.empty()
                        : Optional.of("the traffic is being moved"))
            .or(() -> splits.stream().flatMap(split -> split.stableLag(step).stream()).findFirst())
            .orElse(routeLag);
    double weight = splits.stream().mapToDouble(split -> split.weightAt(before)).max().orElse(0);
    if (lag == null) {
      return new AttemptProgress(
          phase, step, sent, new Reached(step.step(), weight, true), null, null, null);
    }
    boolean newWait =
        since == null || !step.equals(wanted) || (sent != null && !sent.equals(before));
    // A weight that the route does not have yet, or that its gateway has not taken, is not reached.
    boolean unconfirmed = routeLag != null && step.equals(before);
    Reached last =
        reached == null
            ? null
            : new Reached(
                reached.step(),
                unconfirmed ? reached.weight() : weight,
                reached.step() < step.step() && before != null && !down);
    AttemptProgress waiting =
        new AttemptProgress(phase, step, sent, last, lag, newWait ? now : since, null);
    if (splits.stream().anyMatch(ReplicaSplit::degraded)) {
      return waiting.ending(RolloutSpec.Cause.FAILED, "The canary did not get ready: " + lag, now);
    }
    return waiting.overdue(timeout, now)
        ? waiting.ending(
            RolloutSpec.Cause.FAILED,
            "The canary was not ready for step %s within %s: %s"
                .formatted(step.step(), Durations.format(timeout), lag),
            now)
        : waiting;
  }
}
