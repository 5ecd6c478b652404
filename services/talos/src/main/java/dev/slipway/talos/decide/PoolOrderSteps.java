package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.model.kinds.cluster.MachineStatus.Pending;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.talos.decide.NodeDecision.Continue;
import dev.slipway.talos.decide.NodeDecision.Done;
import dev.slipway.talos.decide.NodeDecision.Wait;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;

/**
 * Decides which of a pool's orders a provisioned member carries out next, and counts those that are
 * done. A new image replaces all other orders. A working node is updated before it restarts, so
 * that it boots with the update.
 */
public final class PoolOrderSteps {
  /** Twice what a slow server takes to boot. */
  static final Duration LONGEST_BOOT = Duration.ofMinutes(30);

  /** Longer than a network trial takes to end by itself. */
  static final Duration STUCK_REFRESH = Duration.ofMinutes(2);

  private PoolOrderSteps() {}

  public static NodeDecision decide(NodeObservation given) {
    PoolMembership membership = requireNonNull(given.membership());
    PoolMembership.Orders orders = membership.orders();
    MachineState state = given.state().withStanding(given.state().standing().withMayLeave(false));
    PlannedOutage outage = state.outage();
    boolean wiping = outage != null && outage.stage() == PlannedOutage.Stage.WIPING;
    // A node that is trying new network settings may only seem to be down.
    if (wiping || (membership.wantsReimage(state.member().reimages()) && !isOnTrial(given))) {
      return OutageSteps.reimage(given.withState(state));
    }
    if (outage != null
        && outage.step() == Step.REIMAGE
        && outage.stage() == PlannedOutage.Stage.DRAINING) {
      return OutageSteps.end(state, outage, Continue::new);
    }
    if (outage != null && outage.stage() != PlannedOutage.Stage.AWAY) {
      return OutageSteps.restart(given.withState(state));
    }
    // A node that was already down may stay down. Count its restart as done, so that its pool can
    // try the next remedy.
    if (outage != null && (given.works() || !outage.before().working())) {
      state = state.withOrdersDone(state.standing().done().withRestarts(outage.restarts()));
    }
    if (outage != null && given.works() && state.operation() == null) {
      return OutageSteps.end(state, outage, Continue::new);
    }
    NodeObservation seen = given.withState(state);
    boolean restartDue =
        orders.restarts()
            > Math.max(state.standing().done().restarts(), outage == null ? 0 : outage.restarts());
    if (restartDue && !seen.works() && mayInterrupt(seen)) {
      return OutageSteps.restart(seen);
    }
    NodeDecision update = ChangeSteps.decide(seen);
    if (!(update instanceof Done)) {
      return update;
    }

    if (restartDue) {
      return OutageSteps.restart(seen.withState(update.state()));
    }
    if (outage != null && outage.before().working()) {
      Pending held = state.status().pending();
      return new Wait(
          update.state().withPending(held != null && held.step() == outage.step() ? held : null),
          awaitReturn(seen, outage));
    }
    MachineState done =
        seen.plan().mayNeedUpgrade() ? update.state() : update.state().withOrdersDone(orders);
    done = seen.works() ? done.withMember(done.member().withSettled(orders)) : done;
    return membership.askedToLeave() ? answerLeave(seen.withState(done)) : new Done(done);
  }

  /** It goes on serving, so that its pool can still change its mind. */
  private static NodeDecision answerLeave(NodeObservation seen) {
    MachineState state = seen.state();
    return WipeCheck.guard(
        seen,
        why -> new Wait(state, why),
        () ->
            new Wait(
                state.withStanding(state.standing().withMayLeave(true)),
                seen.waiting(MachineReason.LEAVING.because("Waiting for its pool to delete it"))));
  }

  private static boolean isOnTrial(NodeObservation seen) {
    NodeOperation operation = seen.state().operation();
    return operation != null && operation.onTrial() && !mayInterrupt(seen);
  }

  /** A node that is away for a change of its own is given time to come back from that. */
  private static boolean mayInterrupt(NodeObservation seen) {
    NodeOperation operation = seen.state().operation();
    return operation == null
        || !operation.begun()
        || seen.hasPassed(operation.since(), operation.reboots() ? LONGEST_BOOT : STUCK_REFRESH);
  }

  private static Report awaitReturn(NodeObservation seen, PlannedOutage away) {
    Report waiting =
        seen.waiting(
            MachineReason.WAITING_FOR_RETURN
                .because(
                    "Waiting for the node to come back from its %s. %s"
                        .formatted(
                            away.step() == Step.REIMAGE ? "new image" : "restart",
                            seen.health().readiness().message()))
                .withAdvice(
                    "It counts against maxUnavailable until it does. If this lasts, see its console; then: slipway replace machine "
                        + seen.machine().name()));
    return seen.awaitingNode(waiting);
  }
}
