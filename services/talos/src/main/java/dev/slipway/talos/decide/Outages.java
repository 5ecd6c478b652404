package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.MachineStatus.Pending;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.talos.change.NextStep;
import dev.slipway.talos.decide.Decision.Act;
import dev.slipway.talos.decide.Decision.Continue;
import dev.slipway.talos.decide.Decision.Inspect;
import dev.slipway.talos.decide.Decision.Wait;
import dev.slipway.talos.decide.Inspection.Scope;
import dev.slipway.talos.decide.Outage.Stage;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/**
 * Takes a member down for a restart or a new image. One whose Node is Ready waits for its turn and
 * is drained. Any other is down already and needs neither, so healing waits for no budget.
 */
final class Outages {
  private static final String REIMAGE = "image its host again";
  private static final String RESTART = "restart";

  private Outages() {}

  /** As far as the count that the HostClaim is asked for. */
  static Decision reimage(Observation seen) {
    MachineState state = seen.state();
    if (isAt(state, Stage.WIPING)) {
      return Wiping.wipe(seen.withState(state.unavailable()), wiped -> askForImage(seen, wiped));
    }
    Optional<Obstacle> objection = objectionToImage(seen);
    if (objection.isPresent()) {
      return callOff(state, seen.waiting(objection.get()).recheckAfter(Polling.SOON));
    }
    Function<Observation, Decision> takeDown =
        ready ->
            takeDown(
                ready,
                Step.REIMAGE,
                REIMAGE,
                drained -> new Continue(at(seen, drained, Stage.WIPING)));
    return queue(
        seen,
        Step.REIMAGE,
        REIMAGE,
        ready ->
            state.status().bootstrapReady()
                ? WipeCheck.guard(ready, why -> callOff(state, why), () -> takeDown.apply(ready))
                : takeDown.apply(ready));
  }

  /** Through Talos if that answers, and else by having Metal3 cycle the power. */
  static Decision restart(Observation seen) {
    MachineState state = seen.state();
    if (isAt(state, Stage.CYCLING)) {
      return awaitPowerCycle(seen);
    }
    if (isAt(state, Stage.ASKED)) {
      return seen.lacks(Scope.TALOS) ? new Inspect(state, Scope.TALOS) : reboot(seen, state);
    }
    return queue(
        seen,
        Step.RESTART,
        RESTART,
        ready -> takeDown(ready, Step.RESTART, RESTART, drained -> reboot(seen, drained)));
  }

  /** The node is back, or is not to go after all. */
  static Decision end(MachineState state, Outage outage, Function<MachineState, Decision> then) {
    MachineState ended = state.during(null).withTurnEnded(true);
    String earlier = outage.before().node();
    if (earlier != null && !earlier.equals(state.hostname())) {
      // A new image whose config sets no hostname may come up under another.
      return new Act(state, new Action.DeleteNode(earlier), reply -> then.apply(ended));
    }
    return outage.before().schedulable()
        ? new Act(state, new Action.Uncordon(), reply -> then.apply(ended))
        : then.apply(ended);
  }

  /** Many may wait for a turn, so a member that works is inspected only once it has one. */
  private static Decision queue(
      Observation seen, Step step, String purpose, Function<Observation, Decision> then) {
    if (Turns.suspended(seen.cluster())) {
      return callOff(seen.state(), Turns.waiting(seen, purpose));
    }
    if (!seen.works() || seen.held() || seen.state().outage() != null) {
      return then.apply(seen);
    }
    MachineState asking = Turns.ask(seen, step, true);
    return Turns.granted(seen, asking)
        ? then.apply(seen.withState(asking))
        : new Wait(asking, Turns.waiting(seen, purpose));
  }

  /** Puts the outage on record, and goes on once the node may be taken down. */
  private static Decision takeDown(
      Observation seen, Step step, String purpose, Function<MachineState, Decision> then) {
    if (seen.lacks(Scope.NODE)) {
      return new Inspect(seen.state(), Scope.NODE);
    }
    if (!seen.inspected().kubernetesAnswers() && seen.state().status().bootstrapReady()) {
      return new Wait(
          seen.state(),
          seen.awaitingKubernetes(
              "Waiting to "
                  + purpose
                  + ": the Kubernetes API does not say whether its Node works"));
    }
    Outage.Before before = before(seen);
    MachineState asking =
        before.working() ? Turns.ask(seen, step, true) : seen.state().wanting(null);
    if (before.working() && !Turns.granted(seen, asking)) {
      return new Wait(asking, Turns.waiting(seen, purpose));
    }
    int restarts = requireNonNull(seen.membership()).orders().restarts();
    MachineState begun =
        asking
            .doing(null)
            .during(new Outage(step, restarts, before, Stage.DRAINING, null, seen.now()));
    return before.working()
        ? Draining.drain(seen.withState(begun), requireNonNull(seen.inspected().node()), then)
        : then.apply(begun);
  }

  /** It takes over the cordon of the change or the outage that it cuts short. */
  private static Outage.Before before(Observation seen) {
    Outage last = seen.state().outage();
    Operation operation = seen.state().operation();
    boolean cordoned =
        (last != null && last.before().schedulable())
            || (operation != null && operation.before().schedulable());
    NodeView node = seen.inspected().node();
    if (node == null) {
      return new Outage.Before(last == null ? null : last.before().node(), null, false, cordoned);
    }
    String boot = node.system().bootId();
    boolean working = node.ready() && (last == null || !last.hasEnded(boot));
    return new Outage.Before(
        node.name(), boot, working, cordoned || (working && !seen.inspected().cordoned()));
  }

  private static Decision reboot(Observation seen, MachineState cleared) {
    MachineState state = cleared.unavailable();
    Outage outage = requireNonNull(state.outage());
    boolean asked = outage.stage() == Stage.ASKED;
    TalosNodes.Answered answer = seen.inspected().talos();
    Report underWay = underWay(seen, MachineReason.RESTARTING, "Waiting for the node to reboot");
    Report rebooting = seen.polling(underWay);
    if (answer == null) {
      // A node that has fallen silent since a call that it never answered may be booting.
      if (asked && !seen.hasPassed(outage.since(), MemberOrders.LONGEST_BOOT)) {
        return new Wait(state, rebooting);
      }
      MachineState cycling =
          at(
              seen,
              state.withMember(state.member().asking(0, state.member().powerCycles() + 1)),
              Stage.CYCLING);
      return new Wait(cycling, powerCycling(seen).recheckAfter(Duration.ZERO));
    }
    Function<MachineState, Decision> taken =
        after ->
            new Wait(
                at(seen, after, Stage.AWAY).applied(Outcome.Change.UPDATED),
                seen.awaitingNode(underWay));
    if (asked && !answer.bootId().equals(outage.talosBoot())) {
      return taken.apply(state);
    }
    if (asked && !seen.hasPassed(outage.since(), Execution.REPEAT_UNANSWERED)) {
      return new Wait(state, rebooting);
    }
    MachineState asking =
        at(seen, state.during(outage.withTalosBoot(answer.bootId())), Stage.ASKED);
    return new Act(
        asking,
        new Action.Reboot(),
        reply ->
            reply instanceof Reply.Failed failed
                ? new Wait(
                    asking,
                    seen.polling(
                        underWay(
                            seen,
                            MachineReason.RESTARTING,
                            "Waiting for the node to reboot. " + failed.message())))
                : taken.apply(asking));
  }

  private static Decision awaitPowerCycle(Observation seen) {
    MachineState state = seen.state().unavailable();
    return seen.claimStatus()
            .filter(claim -> claim.powerCycles() >= state.member().powerCycles())
            .isEmpty()
        ? new Wait(state, powerCycling(seen))
        : new Wait(at(seen, state, Stage.AWAY), powerCycling(seen).recheckAfter(Duration.ZERO));
  }

  private static Decision askForImage(Observation seen, MachineState wiped) {
    int reimages = requireNonNull(seen.membership()).orders().reimages();
    MemberNotes asking = at(seen, wiped, Stage.AWAY).member().asking(reimages, 0);
    return new Wait(
        wiped.withNotes(wiped.notes().forNewImage(asking)),
        underWay(seen, MachineReason.REIMAGING, "Its host is to be imaged again")
            .recheckAfter(Duration.ZERO));
  }

  /** All that could stop the new image is checked while the old one still runs. */
  private static Optional<Obstacle> objectionToImage(Observation seen) {
    PoolMembership membership = requireNonNull(seen.membership());
    Snapshot<HostClaimSpec, HostClaimStatus> claim = seen.claim();
    if (claim == null || !claim.observed() || !claim.spec().care().equals(membership.care())) {
      return Optional.of(
          MachineReason.WAITING_FOR_CLAIM.because(
              "Waiting for the inventory service to learn what the host must keep"));
    }
    Notes.Failure failure = seen.state().notes().failure();
    if (failure != null
        && seen.plan().next() instanceof NextStep.Configure next
        && next.id().equals(failure.change())) {
      return Optional.of(
          MachineReason.CONFIG_NOT_SAFE
              .because(
                  "It is not imaged again, since it would boot with a config that has failed on it. "
                      + failure.hold().message())
              .withAdvice(failure.hold().advice()));
    }
    return membership
        .care()
        .risk(membership.pins().talosImage())
        .or(() -> claim.details().map(HostClaimStatus::diskRisk))
        .map(
            risk ->
                MachineReason.DISK_AT_RISK.because(
                    "It is not imaged again, since its host " + risk))
        .or(() -> Optional.ofNullable(seen.plan().objectionToImage()));
  }

  /** Gives up a drain and the turn. The order stands until the pool withdraws it. */
  private static Decision callOff(MachineState state, Report why) {
    Function<MachineState, Decision> wait =
        idle ->
            new Wait(
                idle.outage() == null && idle.operation() == null && !halts(idle)
                    ? idle.wanting(null)
                    : idle,
                why);
    return isAt(state, Stage.DRAINING)
        ? end(state, requireNonNull(state.outage()), wait)
        : wait.apply(state);
  }

  /** A change that has failed here goes on stopping the others. */
  private static boolean halts(MachineState state) {
    Pending pending = state.status().pending();
    return pending != null && pending.halted();
  }

  private static Report powerCycling(Observation seen) {
    return underWay(
        seen, MachineReason.POWER_CYCLING, "Waiting for Metal3 to cycle its host's power");
  }

  private static Report underWay(Observation seen, MachineReason reason, String message) {
    return seen.waiting(reason.because(message, seen.machine().name()));
  }

  private static boolean isAt(MachineState state, Stage stage) {
    Outage outage = state.outage();
    return outage != null && outage.stage() == stage;
  }

  private static MachineState at(Observation seen, MachineState state, Stage stage) {
    return state.during(requireNonNull(state.outage()).at(stage, seen.now()));
  }
}
