package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineStatus.Pending;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.talos.change.NextStep;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.change.Skew;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.decide.Decision.Act;
import dev.slipway.talos.decide.Decision.Continue;
import dev.slipway.talos.decide.Decision.Done;
import dev.slipway.talos.decide.Decision.Inspect;
import dev.slipway.talos.decide.Decision.Wait;
import dev.slipway.talos.decide.Inspection.Scope;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import java.util.Optional;
import java.util.function.Function;

/**
 * Takes a running node's next step as far as the point of no return: checks, turn, dry run or pull,
 * and drain. {@link Execution} does the rest.
 */
public final class NodeChanges {
  private NodeChanges() {}

  /** Done if the node is as its specs ask. */
  public static Decision decide(Observation seen) {
    Operation operation = seen.state().operation();
    return (operation != null && operation.begun() ? Execution.resume(seen, operation) : next(seen))
        .reporting(TalosStatus::outOfDate);
  }

  private static Decision next(Observation seen) {
    MachineState state = seen.state();
    NextStep.Decision next = seen.plan().next();
    if (next instanceof NextStep.Refuse refuse) {
      return halt(state, Step.CONFIG, refuse.hold())
          .reporting(report -> report.recheckAfter(Polling.SOON.multipliedBy(2)));
    }
    Notes.Failure failure = state.notes().failure();
    if (failure != null) {
      return next instanceof NextStep.Change change && failure.change().equals(change.id())
          ? halt(state, change.step(), failure.hold())
          : new Continue(state.withNotes(state.notes().withFailure(null)));
    }
    if (next instanceof NextStep.Change change) {
      return approach(seen, change);
    }
    return state.operation() != null
        ? Execution.end(state, Continue::new)
        : new Done(state.wanting(null).applied(Outcome.Change.UNCHANGED));
  }

  private static Decision approach(Observation seen, NextStep.Change change) {
    MachineState state = seen.state();
    boolean reboots = reboots(state, change);
    PoolMembership membership = seen.membership();
    if (reboots && membership != null && !state.member().mayReboot(membership)) {
      // It asks for no turn, since the pool may take any time.
      return Execution.end(
          state, ended -> new Wait(ended.wanting(null), rebootNotAllowed(seen, change)));
    }
    Function<Report, Decision> standBack =
        why ->
            Execution.end(
                state, ended -> new Wait(Turns.standBack(ended, change.step(), reboots), why));
    Report forTurn = Turns.waiting(seen, change.summary());
    boolean queued = Turns.anotherActs(seen) && state.operation() == null;
    if (Turns.suspended(seen.cluster()) || (queued && membership == null)) {
      return standBack.apply(forTurn);
    }
    MachineState asking = Turns.ask(seen, change.step(), reboots);
    // A member may act beside others, so it keeps its place. Its node is checked again at its turn.
    if (queued && Turns.hasAsked(seen)) {
      return new Wait(asking, forTurn);
    }
    boolean granted = Turns.granted(seen, asking);
    Scope scope = granted ? Scope.NODE : Scope.TALOS;
    if (seen.lacks(scope)) {
      return new Inspect(state, scope);
    }
    Optional<Obstacle> obstacle = obstacle(seen, change, reboots);
    if (obstacle.isPresent()) {
      return standBack.apply(seen.waiting(obstacle.get()).recheckAfter(Polling.SOON));
    }
    return granted ? prepare(seen.withState(asking), change, reboots) : new Wait(asking, forTurn);
  }

  /** The node has the last word on what needs a reboot. */
  private static boolean reboots(MachineState state, NextStep.Change change) {
    Operation operation = state.operation();
    return change.reboots()
        || change.id().equals(state.member().needsReboot())
        || (operation != null && operation.change().equals(change.id()) && operation.reboots());
  }

  private static Optional<Obstacle> obstacle(
      Observation seen, NextStep.Change change, boolean reboots) {
    TalosNodes.Answered answer = seen.inspected().talos();
    if (answer == null) {
      return seen.state()
          .addressConflict()
          .or(() -> Optional.of(noTalosApi(change, "the node's Talos API does not answer")));
    }
    return Roles.mismatch(
            seen.machine().spec().role(), Optional.ofNullable(seen.plan().running()), answer)
        .or(() -> Optional.ofNullable(seen.plan().identityTaken()))
        .or(() -> kubeletAhead(seen, change))
        .or(() -> seen.inspected().etcdObjection(Execution.riskOf(change.step(), reboots)));
  }

  private static Obstacle noTalosApi(NextStep.Change change, String cause) {
    return MachineReason.WAITING_FOR_TALOS_API
        .because("Waiting to " + change.summary() + ": " + cause)
        .withAdvice("Bring the node back, or delete the Machine.");
  }

  private static Optional<Obstacle> kubeletAhead(Observation seen, NextStep.Change change) {
    String oldest = seen.cluster().details().map(ClusterStatus::kubernetesVersion).orElse(null);
    return change instanceof NextStep.Configure configure
            && configure.paths().contains(NodeConfig.KUBELET)
        ? configure
            .config()
            .versionAt(NodeConfig.KUBELET)
            .flatMap(version -> Skew.ofKubelet(version, oldest))
        : Optional.empty();
  }

  /** Whatever can fail or take long while the node still serves comes before its drain. */
  private static Decision prepare(Observation seen, NextStep.Change change, boolean reboots) {
    MachineState state = seen.state();
    Operation earlier = state.operation();
    if (earlier != null && earlier.change().equals(change.id())) {
      return begin(seen, change, reboots);
    }
    Action check =
        change instanceof NextStep.Configure configure
            ? new Action.DryRun(configure.config())
            : new Action.Pull(change.id());
    return new Act(
        state,
        check,
        reply -> {
          if (reply instanceof Reply.Unfinished pulling) {
            return new Wait(state, pulling.report());
          }
          if (reply instanceof Reply.Failed failed) {
            return Execution.afterFailure(
                seen,
                change.step(),
                change.id(),
                failed,
                seen.polling(seen.waiting(noTalosApi(change, failed.failure().meaning()))));
          }
          // The turn that it has was not given for a reboot.
          return reply instanceof Reply.NeedsReboot && !reboots
              ? new Continue(state.withMember(state.member().withNeedsReboot(change.id())))
              : begin(seen, change, reboots);
        });
  }

  private static Decision begin(Observation seen, NextStep.Change change, boolean reboots) {
    Inspection found = seen.inspected();
    TalosNodes.Answered answer = requireNonNull(found.talos());
    NodeView node = found.node();
    Operation earlier = seen.state().operation();
    boolean cordons = reboots && node != null && !found.cordoned();
    Operation.Before before =
        earlier != null
            ? new Operation.Before(
                earlier.before().ready(),
                earlier.before().etcdHealthy(),
                earlier.before().schedulable() || cordons)
            : new Operation.Before(
                seen.state().status().available() || (node != null && node.ready()),
                answer.etcdHealthy(),
                cordons);
    Operation operation =
        OperationBuilder.builder()
            .step(change.step())
            .change(change.id())
            .version(change instanceof NextStep.Upgrade upgrade ? upgrade.version() : null)
            .reboots(reboots)
            .settles(
                !(change instanceof NextStep.Configure configure
                    && ConfigPaths.inert(configure.paths())))
            .before(before)
            .specs(seen.specs())
            .stage(Operation.Stage.DRAINING)
            .since(seen.now())
            .build();
    Observation begun = seen.withState(seen.state().doing(operation));
    if (reboots && node != null) {
      return Draining.drain(
          begun, node, drained -> Execution.start(seen.withState(drained), operation));
    }
    // Without its etcd the API may be down for good, and only this change can bring it back.
    boolean mayBeTheCure = seen.controlPlane() && !answer.etcdHealthy();
    return reboots
            && !found.kubernetesAnswers()
            && seen.state().status().nodeName() != null
            && !mayBeTheCure
        ? new Wait(
            begun.state(),
            seen.awaitingKubernetes(
                "The Node cannot be drained while the Kubernetes API does not answer"))
        : Execution.start(begun, operation);
  }

  private static Report rebootNotAllowed(Observation seen, NextStep.Change change) {
    return seen.waiting(
        MachineReason.REBOOT_NOT_ALLOWED.because(
            "To " + change.summary() + " needs a reboot, which its pool has not allowed",
            seen.machine().name()));
  }

  private static Decision halt(MachineState state, Step step, Obstacle why) {
    return Execution.end(
        state,
        ended ->
            new Wait(
                ended.wanting(new Pending(step, false, null, true)),
                Report.waiting(TalosStatus.BLOCKED, why)));
  }
}
