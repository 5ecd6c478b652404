package dev.slipway.reconciler.canary.model;

import dev.slipway.model.Durations;
import dev.slipway.model.kinds.promotion.CanaryState.Reached;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec.Ended;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far an attempt has come.
 *
 * @param wanted the step that the Rollout asks for
 * @param carried the step whose traffic the canary is sent. It follows {@code wanted} once the
 *     canary has the Pods for it
 * @param since when the present wait began
 * @param ended set if the reconciler, and not the Rollout, has ended the attempt
 */
public record Course(
    Phase phase,
    @Nullable Wanted wanted,
    @Nullable Wanted carried,
    @Nullable Reached reached,
    @Nullable String waitingFor,
    @Nullable Instant since,
    @Nullable Ended ended) {
  public static final Course START = new Course(Phase.RUNNING, null, null, null, null, null, null);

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

  public Course entering(Phase next, Instant now) {
    return new Course(next, wanted, carried, reached, null, now, ended);
  }

  public Course ending(RolloutSpec.Cause cause, String message, Instant now) {
    return new Course(
        Phase.WITHDRAWING, wanted, carried, reached, null, now, new Ended(cause, message));
  }

  /** The revision has passed and not arrived, so stable is given the one before. */
  public Course reverting(RolloutSpec.Cause cause, String message, Instant now) {
    return ending(cause, message, now).entering(Phase.PROMOTING, now);
  }

  public Course waiting(String what) {
    return new Course(phase, wanted, carried, reached, what, since, ended);
  }

  /** Begins the present wait anew, if there is one. */
  public Course waitingAfresh(Instant now) {
    return since == null
        ? this
        : new Course(phase, wanted, carried, reached, waitingFor, now, ended);
  }

  public boolean overdue(Duration timeout, Instant now) {
    return since != null && now.isAfter(since.plus(timeout));
  }

  /**
   * The next state of a running attempt.
   *
   * @param routeLag what keeps the HTTPRoute from carrying the traffic of {@code step}, if anything
   */
  public Course toward(
      Wanted step, List<Track> tracks, @Nullable String routeLag, Duration timeout, Instant now) {
    if (step.shadow() && tracks.stream().noneMatch(track -> track.workload().routed())) {
      return ending(
          RolloutSpec.Cause.FAILED,
          "Step "
              + step.step()
              + " mirrors traffic, which needs spec.promotion.httpRoute to name an HTTPRoute of the"
              + " stable revision that leads to a changed Deployment",
          now);
    }
    Wanted before = carried;
    boolean down = before != null && tracks.stream().anyMatch(track -> track.downUnder(before));
    Wanted sent =
        tracks.stream().allMatch(track -> track.canCarry(step)) ? step : down ? null : before;
    String lag =
        tracks.stream()
            .flatMap(track -> track.canaryLag(step, before).stream())
            .findFirst()
            .or(
                () ->
                    step.equals(before)
                        ? Optional.empty()
                        : Optional.of("the traffic is being moved"))
            .or(() -> tracks.stream().flatMap(track -> track.stableLag(step).stream()).findFirst())
            .orElse(routeLag);
    double weight = tracks.stream().mapToDouble(track -> track.weightUnder(before)).max().orElse(0);
    if (lag == null) {
      return new Course(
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
    Course waiting = new Course(phase, step, sent, last, lag, newWait ? now : since, null);
    if (tracks.stream().anyMatch(Track::givenUp)) {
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
