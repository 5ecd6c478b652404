package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.talos.decide.NodeDecision.Act;
import dev.slipway.talos.decide.NodeDecision.Inspect;
import dev.slipway.talos.decide.NodeDecision.Wait;
import dev.slipway.talos.decide.NodeInspection.Scope;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/**
 * Has a node wipe its system disk, so that its keys do not outlive it where Metal3's cleaning is
 * off.
 */
final class WipeSteps {
  /** How long a node may go on answering after a reset, while it stops its Pods. */
  private static final Duration STOPPING = Duration.ofMinutes(5);

  /**
   * Talos stops its API before it wipes, and powers off after. Metal3 may miss that, and switch the
   * host on again.
   */
  private static final Duration WIPING = Duration.ofMinutes(2);

  private WipeSteps() {}

  /** Continues with {@code then} once it is safe for Metal3 to cut the power. */
  static NodeDecision wipe(NodeObservation seen, Function<MachineState, NodeDecision> then) {
    MachineState state = seen.state();
    if (seen.lacks(Scope.TALOS)) {
      return new Inspect(state, Scope.TALOS);
    }
    MachineProgress progress = state.progress();
    if (progress.resetAt() == null) {
      Optional<String> obstacle = obstacle(seen);
      if (obstacle.isPresent()) {
        String why = "it is not reset, since " + obstacle.get() + whatErases(seen);
        return then.apply(
            state.withOutcome(Outcome.NotAttempted.of(state.item(), Outcome.Reason.FILTERED, why)));
      }
      return reset(
          seen,
          state.withProgress(progress.withResetAt(seen.now()).withResetUnanswered(true)),
          then);
    }
    if (seen.inspected().talos() == null) {
      if (seen.existing()) {
        // Nothing will cut its power, and nothing could show that it has powered off.
        return then.apply(
            progress.resetUnanswered()
                ? state.withOutcome(
                    Outcome.Failed.of(
                        state.item(),
                        "it fell silent without answering the call to reset it",
                        false))
                : state.applied(Outcome.Change.UPDATED));
      }
      Instant silentAt = requireNonNullElse(progress.silentAt(), seen.now());
      if (seen.claimStatus().filter(HostClaimStatus::poweredOff).isPresent()) {
        return then.apply(state.withOutcome(Outcome.Pruned.of(state.item(), true)));
      }
      return seen.hasPassed(silentAt, WIPING)
          ? then.apply(
              state.withOutcome(
                  Outcome.Failed.of(
                      state.item(),
                      "it was reset, but not seen to power off, so its wipe may not have ended; Metal3's cleaning, if on, erases its disk",
                      false)))
          : resetting(seen, state.withProgress(progress.withSilentAt(silentAt)));
    }
    MachineState running = state.withProgress(progress.withSilentAt(null));
    if (seen.hasPassed(progress.resetAt(), STOPPING)) {
      return then.apply(failed(seen, running, "it still runs after its reset"));
    }
    return progress.resetUnanswered()
            && seen.hasPassed(progress.resetAt(), OperationSteps.REPEAT_UNANSWERED)
        ? reset(seen, running, then)
        : resetting(seen, running);
  }

  /** Why no reset can be sent, if so. */
  private static Optional<String> obstacle(NodeObservation seen) {
    if (!seen.hasSecrets()) {
      return Optional.of("the Cluster's secrets cannot be read");
    }
    if (!seen.ownsDisk()) {
      return Optional.of("its host is not provisioned for this Machine");
    }
    if (seen.state().addressConflict().isPresent()) {
      return Optional.of("another Machine's host has its address");
    }
    if (seen.inspected().talos() == null) {
      return Optional.of("it does not answer");
    }
    PoolMembership membership = seen.membership();
    return seen.claimStatus()
        .filter(unused -> membership != null && !membership.care().eraseDisks())
        .map(HostClaimStatus::diskRisk)
        .map(risk -> "its host " + risk);
  }

  private static NodeDecision reset(
      NodeObservation seen, MachineState asking, Function<MachineState, NodeDecision> then) {
    boolean again = seen.state().progress().resetAt() != null;
    return new Act(
        asking,
        new NodeAction.Reset(),
        reply -> {
          if (reply instanceof ActionReply.Failed failed) {
            // A node that has taken the first call refuses the second.
            return failed.unanswered() || again
                ? resetting(seen, asking)
                : then.apply(failed(seen, asking, failed.message()));
          }
          return resetting(
              seen,
              asking
                  .withProgress(asking.progress().withResetUnanswered(false))
                  .applied(Outcome.Change.UPDATED));
        });
  }

  private static MachineState failed(NodeObservation seen, MachineState state, String why) {
    return state.withOutcome(Outcome.Failed.of(state.item(), why + whatErases(seen), false));
  }

  private static String whatErases(NodeObservation seen) {
    return seen.existing()
        ? "; its disk keeps the cluster's keys until you erase it"
        : "; only Metal3's cleaning erases its disk";
  }

  private static NodeDecision resetting(NodeObservation seen, MachineState state) {
    return new Wait(
        state,
        seen.polling(
            seen.waiting(
                MachineReason.RESETTING.because(
                    "Waiting for the node to wipe its system disk and power off"))));
  }
}
