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
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.decide.NodeDecision.Act;
import dev.slipway.talos.decide.NodeDecision.Continue;
import dev.slipway.talos.decide.NodeDecision.Inspect;
import dev.slipway.talos.decide.NodeDecision.Wait;
import dev.slipway.talos.decide.NodeInspection.Scope;
import dev.slipway.talos.decide.PlannedOutage.Stage;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.PollInterval;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/**
 * Takes a member down for a restart or a new image. One whose Node is Ready waits for its turn and
 * is drained. Any other is down already and needs neither, so healing waits for no budget.
 */
final class OutageSteps {

  private OutageSteps() {}

  /** Drains and wipes the node, and then raises the count of images that its HostClaim asks for. */
  static NodeDecision reimage(NodeObservation seen) {
    MachineState state = seen.state();
    if (isAt(state, Stage.WIPING)) {
      return WipeSteps.wipe(seen.withState(state.unavailable()), wiped -> askForImage(seen, wiped));
    }
    Optional<Obstacle> objection = objectionToImage(seen);
    if (objection.isPresent()) {
      return cancel(state, seen.waiting(objection.get()).recheckAfter(PollInterval.SOON));
    }
    Function<MachineState, NodeDecision> wipe =
        drained -> new Continue(at(seen, drained, Stage.WIPING));
    Function<NodeObservation, NodeDecision> takeDown = ready -> takeDown(ready, Step.REIMAGE, wipe);
    return queue(
        seen,
        Step.REIMAGE,
        ready ->
            state.status().bootstrapReady()
                ? WipeCheck.guard(ready, why -> cancel(state, why), () -> takeDown.apply(ready))
                : takeDown.apply(ready));
  }

  /** Through Talos if that answers, and else by having Metal3 cycle the power. */
  static NodeDecision restart(NodeObservation seen) {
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
        ready -> takeDown(ready, Step.RESTART, drained -> reboot(seen, drained)));
  }

  /** The node is back, or is not to go after all. */
  static NodeDecision end(
      MachineState state, PlannedOutage outage, Function<MachineState, NodeDecision> then) {
    MachineState ended = state.withOutage(null).withTurnEnded(true);
    String earlier = outage.before().node();
    if (earlier != null && !earlier.equals(state.hostname())) {
      // A new image whose config sets no hostname may come up under another.
      return new Act(state, new NodeAction.DeleteNode(earlier), reply -> then.apply(ended));
    }
    return outage.before().schedulable()
        ? new Act(state, new NodeAction.Uncordon(), reply -> then.apply(ended))
        : then.apply(ended);
  }

  /** Many members may wait for a turn, so a working one is inspected only once it has its turn. */
  private static NodeDecision queue(
      NodeObservation seen, Step step, Function<NodeObservation, NodeDecision> then) {
    if (DisruptionTurns.suspended(seen.cluster())) {
      return cancel(seen.state(), DisruptionTurns.waiting(seen, purpose(step)));
    }
    if (!seen.works() || seen.held() || seen.state().outage() != null) {
      return then.apply(seen);
    }
    MachineState asking = DisruptionTurns.ask(seen, step, true);
    return DisruptionTurns.granted(seen, asking)
        ? then.apply(seen.withState(asking))
        : new Wait(asking, DisruptionTurns.waiting(seen, purpose(step)));
  }

  /** Records the outage, drains a working node, and then continues with {@code then}. */
  private static NodeDecision takeDown(
      NodeObservation seen, Step step, Function<MachineState, NodeDecision> then) {
    if (seen.lacks(Scope.NODE)) {
      return new Inspect(seen.state(), Scope.NODE);
    }
    if (!seen.inspected().kubernetesAnswers() && seen.state().status().bootstrapReady()) {
      return new Wait(
          seen.state(),
          seen.awaitingKubernetes(
              "Waiting to "
                  + purpose(step)
                  + ": the Kubernetes API does not say whether its Node works"));
    }
    PlannedOutage.Before before = before(seen);
    MachineState asking =
        before.working() ? DisruptionTurns.ask(seen, step, true) : seen.state().withPending(null);
    if (before.working() && !DisruptionTurns.granted(seen, asking)) {
      return new Wait(asking, DisruptionTurns.waiting(seen, purpose(step)));
    }
    int restarts = requireNonNull(seen.membership()).orders().restarts();
    MachineState begun =
        asking
            .withOperation(null)
            .withOutage(
                new PlannedOutage(step, restarts, before, Stage.DRAINING, null, seen.now()));
    return before.working()
        ? DrainSteps.drain(seen.withState(begun), requireNonNull(seen.inspected().node()), then)
        : then.apply(begun);
  }

  /** It takes over the cordon of the change or the outage that it cuts short. */
  private static PlannedOutage.Before before(NodeObservation seen) {
    PlannedOutage last = seen.state().outage();
    NodeOperation operation = seen.state().operation();
    boolean cordoned =
        (last != null && last.before().schedulable())
            || (operation != null && operation.before().schedulable());
    NodeView node = seen.inspected().node();
    if (node == null) {
      return new PlannedOutage.Before(
          last == null ? null : last.before().node(), null, false, cordoned);
    }
    String boot = node.system().bootId();
    boolean working = node.ready() && (last == null || !last.hasEnded(boot));
    return new PlannedOutage.Before(
        node.name(), boot, working, cordoned || (working && !seen.inspected().cordoned()));
  }

  private static NodeDecision reboot(NodeObservation seen, MachineState cleared) {
    MachineState state = cleared.unavailable();
    PlannedOutage outage = requireNonNull(state.outage());
    boolean asked = outage.stage() == Stage.ASKED;
    TalosNodes.Answered answer = seen.inspected().talos();
    Report underWay = underWay(seen, MachineReason.RESTARTING, "Waiting for the node to reboot");
    Report rebooting = seen.polling(underWay);
    if (answer == null) {
      // A node that has fallen silent since a call that it never answered may be booting.
      if (asked && !seen.hasPassed(outage.since(), PoolOrderSteps.LONGEST_BOOT)) {
        return new Wait(state, rebooting);
      }
      PoolMemberProgress oneMore = state.member().asking(0, state.member().powerCycles() + 1);
      MachineState cycling = at(seen, state.withMember(oneMore), Stage.CYCLING);
      return new Wait(cycling, powerCycling(seen).recheckAfter(Duration.ZERO));
    }
    Function<MachineState, NodeDecision> taken =
        after ->
            new Wait(
                at(seen, after, Stage.AWAY).applied(Outcome.Change.UPDATED),
                seen.awaitingNode(underWay));
    if (asked && !answer.bootId().equals(outage.talosBoot())) {
      return taken.apply(state);
    }
    if (asked && !seen.hasPassed(outage.since(), OperationSteps.REPEAT_UNANSWERED)) {
      return new Wait(state, rebooting);
    }
    MachineState asking =
        at(seen, state.withOutage(outage.withTalosBoot(answer.bootId())), Stage.ASKED);
    return new Act(
        asking,
        new NodeAction.Reboot(),
        reply -> {
          if (reply instanceof ActionReply.Failed failed) {
            String message = "Waiting for the node to reboot. " + failed.message();
            return new Wait(
                asking, seen.polling(underWay(seen, MachineReason.RESTARTING, message)));
          }
          return taken.apply(asking);
        });
  }

  private static NodeDecision awaitPowerCycle(NodeObservation seen) {
    MachineState state = seen.state().unavailable();
    return seen.claimStatus()
            .filter(claim -> claim.powerCycles() >= state.member().powerCycles())
            .isEmpty()
        ? new Wait(state, powerCycling(seen))
        : new Wait(at(seen, state, Stage.AWAY), powerCycling(seen).recheckAfter(Duration.ZERO));
  }

  private static NodeDecision askForImage(NodeObservation seen, MachineState wiped) {
    int reimages = requireNonNull(seen.membership()).orders().reimages();
    PoolMemberProgress asking = at(seen, wiped, Stage.AWAY).member().asking(reimages, 0);
    return new Wait(
        wiped.withProgress(wiped.progress().forNewImage(asking)),
        underWay(seen, MachineReason.REIMAGING, "Its host is to be imaged again")
            .recheckAfter(Duration.ZERO));
  }

  /** All that could stop the new image is checked while the old one still runs. */
  private static Optional<Obstacle> objectionToImage(NodeObservation seen) {
    PoolMembership membership = requireNonNull(seen.membership());
    Snapshot<HostClaimSpec, HostClaimStatus> claim = seen.claim();
    if (claim == null || !claim.observed() || !claim.spec().care().equals(membership.care())) {
      return Optional.of(
          MachineReason.WAITING_FOR_CLAIM.because(
              "Waiting for the inventory service to learn what the host must keep"));
    }
    MachineProgress.Failure failure = seen.state().progress().failure();
    if (failure != null
        && seen.plan().next() instanceof ChangePlanner.Configure next
        && next.id().equals(failure.change())) {
      return Optional.of(
          MachineReason.CONFIG_NOT_SAFE
              .because(
                  "It is not imaged again, since it would boot with a config that has failed on it. "
                      + failure.obstacle().message())
              .withAdvice(failure.obstacle().advice()));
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
  private static NodeDecision cancel(MachineState state, Report why) {
    Function<MachineState, NodeDecision> wait =
        idle ->
            new Wait(
                idle.outage() == null && idle.operation() == null && !halts(idle)
                    ? idle.withPending(null)
                    : idle,
                why);
    return isAt(state, Stage.DRAINING)
        ? end(state, requireNonNull(state.outage()), wait)
        : wait.apply(state);
  }

  /** Whether a change has failed on this node. That must keep stopping the other Machines. */
  private static boolean halts(MachineState state) {
    Pending pending = state.status().pending();
    return pending != null && pending.halted();
  }

  private static String purpose(Step step) {
    return step == Step.REIMAGE ? "image its host again" : "restart";
  }

  private static Report powerCycling(NodeObservation seen) {
    return underWay(
        seen, MachineReason.POWER_CYCLING, "Waiting for Metal3 to cycle its host's power");
  }

  private static Report underWay(NodeObservation seen, MachineReason reason, String message) {
    return seen.waiting(reason.because(message, seen.machine().name()));
  }

  private static boolean isAt(MachineState state, Stage stage) {
    PlannedOutage outage = state.outage();
    return outage != null && outage.stage() == stage;
  }

  private static MachineState at(NodeObservation seen, MachineState state, Stage stage) {
    return state.withOutage(requireNonNull(state.outage()).at(stage, seen.now()));
  }
}
