package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.model.kinds.cluster.MachineStatus.Pending;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.talos.decide.Decision.Continue;
import dev.slipway.talos.decide.Decision.Done;
import dev.slipway.talos.decide.Decision.Wait;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;

/**
 * Puts a provisioned member's orders in sequence, and counts those that are done. A new image makes
 * all else needless. A working node takes its update before its restart, so that it boots with it.
 */
public final class MemberOrders {
  /** Twice what a slow server takes to boot. */
  static final Duration LONGEST_BOOT = Duration.ofMinutes(30);

  /** Longer than a network trial takes to end by itself. */
  static final Duration STUCK_REFRESH = Duration.ofMinutes(2);

  private MemberOrders() {}

  public static Decision decide(Observation given) {
    PoolMembership membership = requireNonNull(given.membership());
    PoolMembership.Orders orders = membership.orders();
    MachineState state = given.state().withStanding(given.state().standing().withMayLeave(false));
    Outage outage = state.outage();
    boolean wiping = outage != null && outage.stage() == Outage.Stage.WIPING;
    // A node that is trying new network settings may only seem to be down.
    if (wiping || (membership.wantsReimage(state.member().reimages()) && !isOnTrial(given))) {
      return Outages.reimage(given.withState(state));
    }
    if (outage != null
        && outage.step() == Step.REIMAGE
        && outage.stage() == Outage.Stage.DRAINING) {
      return Outages.end(state, outage, Continue::new);
    }
    if (outage != null && outage.stage() != Outage.Stage.AWAY) {
      return Outages.restart(given.withState(state));
    }
    // A node that was down before may stay so, and its pool must hear that the remedy was tried.
    if (outage != null && (given.works() || !outage.before().working())) {
      state = state.did(state.standing().done().withRestarts(outage.restarts()));
    }
    if (outage != null && given.works() && state.operation() == null) {
      return Outages.end(state, outage, Continue::new);
    }
    Observation seen = given.withState(state);
    boolean restartDue =
        orders.restarts()
            > Math.max(state.standing().done().restarts(), outage == null ? 0 : outage.restarts());
    if (restartDue && !seen.works() && mayInterrupt(seen)) {
      return Outages.restart(seen);
    }
    Decision update = NodeChanges.decide(seen);
    if (!(update instanceof Done)) {
      return update;
    }

    if (restartDue) {
      return Outages.restart(seen.withState(update.state()));
    }
    if (outage != null && outage.before().working()) {
      Pending held = state.status().pending();
      return new Wait(
          update.state().wanting(held != null && held.step() == outage.step() ? held : null),
          awaitReturn(seen, outage));
    }
    MachineState done = seen.plan().mayNeedUpgrade() ? update.state() : update.state().did(orders);
    done = seen.works() ? done.withMember(done.member().withSettled(orders)) : done;
    return membership.askedToLeave() ? answerLeave(seen.withState(done)) : new Done(done);
  }

  /** It goes on serving, so that its pool can still change its mind. */
  private static Decision answerLeave(Observation seen) {
    MachineState state = seen.state();
    return WipeCheck.guard(
        seen,
        why -> new Wait(state, why),
        () ->
            new Wait(
                state.withStanding(state.standing().withMayLeave(true)),
                seen.waiting(MachineReason.LEAVING.because("Waiting for its pool to delete it"))));
  }

  private static boolean isOnTrial(Observation seen) {
    Operation operation = seen.state().operation();
    return operation != null && operation.onTrial() && !mayInterrupt(seen);
  }

  /** A node that is away for a change of its own is given time to come back from that. */
  private static boolean mayInterrupt(Observation seen) {
    Operation operation = seen.state().operation();
    return operation == null
        || !operation.begun()
        || seen.hasPassed(operation.since(), operation.reboots() ? LONGEST_BOOT : STUCK_REFRESH);
  }

  private static Report awaitReturn(Observation seen, Outage away) {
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
