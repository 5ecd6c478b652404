package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.MachineStatus.Pending;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.change.VersionSkew;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.decide.NodeDecision.Act;
import dev.slipway.talos.decide.NodeDecision.Continue;
import dev.slipway.talos.decide.NodeDecision.Done;
import dev.slipway.talos.decide.NodeDecision.Inspect;
import dev.slipway.talos.decide.NodeDecision.Wait;
import dev.slipway.talos.decide.NodeInspection.Scope;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.PollInterval;
import dev.slipway.talos.status.TalosStatus;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/**
 * Prepares a running node's next change: checks, turn, dry run or pull, and drain. Until then the
 * change can be dropped. {@link OperationSteps} does the rest.
 */
public final class ChangeSteps {
  private ChangeSteps() {}

  /** Done if the node is as its specs ask. */
  public static NodeDecision decide(NodeObservation seen) {
    MachineStatus status = seen.state().status();
    // It would pass for a node that has not joined, which is changed with no drain.
    if (seen.existing() && (status.nodeName() == null || !status.bootstrapReady())) {
      return new Wait(seen.state(), seen.health());
    }
    NodeOperation operation = seen.state().operation();
    return (operation != null && operation.begun()
            ? OperationSteps.resume(seen, operation)
            : next(seen))
        .reporting(TalosStatus::outOfDate);
  }

  private static NodeDecision next(NodeObservation seen) {
    MachineState state = seen.state();
    ChangePlanner.Decision next = seen.plan().next();
    if (next instanceof ChangePlanner.Refuse refuse) {
      return halt(state, Step.CONFIG, refuse.obstacle())
          .reporting(report -> report.recheckAfter(PollInterval.SOON.multipliedBy(2)));
    }
    MachineProgress.Failure failure = state.progress().failure();
    if (failure != null) {
      return next instanceof ChangePlanner.Change change && failure.change().equals(change.id())
          ? halt(state, change.step(), failure.obstacle())
          : new Continue(state.withProgress(state.progress().withFailure(null)));
    }
    if (next instanceof ChangePlanner.Change change) {
      return requestTurn(seen, change);
    }
    return state.operation() != null
        ? OperationSteps.end(state, Continue::new)
        : new Done(state.withPending(null).applied(Outcome.Change.UNCHANGED));
  }

  private static NodeDecision requestTurn(NodeObservation seen, ChangePlanner.Change change) {
    MachineState state = seen.state();
    boolean reboots = reboots(state, change);
    PoolMembership membership = seen.membership();
    if (reboots && membership != null && !state.member().mayReboot(membership)) {
      // It asks for no turn, since the pool may take any time.
      return OperationSteps.end(
          state, ended -> new Wait(ended.withPending(null), rebootNotAllowed(seen, change)));
    }
    Function<Report, NodeDecision> yieldTurn =
        why ->
            OperationSteps.end(
                state,
                ended -> new Wait(DisruptionTurns.yieldTurn(ended, change.step(), reboots), why));
    // A node that is down has nothing to lose, and the change may be its repair.
    Optional<MaintenanceSchedule.Closure> closure =
        membership == null
                && state.operation() == null
                && seen.works()
                && (reboots || change.step() != Step.CONFIG)
            ? seen.cluster().spec().closure(seen.cluster().metadata(), seen.now())
            : Optional.empty();
    if (closure.isPresent()) {
      String why = "Waiting to " + change.summary() + ": the Cluster " + closure.get().why();
      return yieldTurn.apply(
          seen.waiting(MachineReason.AWAITING_WINDOW.because(why, seen.cluster().name()))
              .recheckAfter(Duration.between(seen.now(), closure.get().until())));
    }
    Report forTurn = DisruptionTurns.waiting(seen, change.summary());
    boolean queued = DisruptionTurns.anotherActs(seen) && state.operation() == null;
    if (DisruptionTurns.suspended(seen.cluster()) || (queued && membership == null)) {
      return yieldTurn.apply(forTurn);
    }
    MachineState asking = DisruptionTurns.ask(seen, change.step(), reboots);
    // Several members may act at once, so one that has asked stays in the queue. Its node is
    // inspected again when it gets its turn.
    if (queued && DisruptionTurns.hasAsked(seen)) {
      return new Wait(asking, forTurn);
    }
    boolean granted = DisruptionTurns.granted(seen, asking);
    Scope scope = granted ? Scope.NODE : Scope.TALOS;
    if (seen.lacks(scope)) {
      return new Inspect(state, scope);
    }
    Optional<Obstacle> obstacle = obstacle(seen, change, reboots);
    if (obstacle.isPresent()) {
      return yieldTurn.apply(seen.waiting(obstacle.get()).recheckAfter(PollInterval.SOON));
    }
    return granted ? prepare(seen.withState(asking), change, reboots) : new Wait(asking, forTurn);
  }

  /** A change also reboots if the node's dry run has said so. */
  private static boolean reboots(MachineState state, ChangePlanner.Change change) {
    NodeOperation operation = state.operation();
    return change.reboots()
        || change.id().equals(state.member().needsReboot())
        || (operation != null && operation.change().equals(change.id()) && operation.reboots());
  }

  private static Optional<Obstacle> obstacle(
      NodeObservation seen, ChangePlanner.Change change, boolean reboots) {
    TalosNodes.Answered answer = seen.inspected().talos();
    if (answer == null) {
      return seen.state()
          .addressConflict()
          .or(() -> Optional.of(noTalosApi(change, "the node's Talos API does not answer")));
    }
    return NodeRoleCheck.mismatch(
            seen.machine().spec().role(), Optional.ofNullable(seen.plan().running()), answer)
        .or(() -> Optional.ofNullable(seen.plan().identityTaken()))
        .or(() -> kubeletAhead(seen, change))
        .or(() -> seen.inspected().etcdObjection(OperationSteps.riskOf(change.step(), reboots)));
  }

  private static Obstacle noTalosApi(ChangePlanner.Change change, String cause) {
    return MachineReason.WAITING_FOR_TALOS_API
        .because("Waiting to " + change.summary() + ": " + cause)
        .withAdvice("Bring the node back, or delete the Machine.");
  }

  private static Optional<Obstacle> kubeletAhead(
      NodeObservation seen, ChangePlanner.Change change) {
    String oldest = seen.cluster().details().map(ClusterStatus::kubernetesVersion).orElse(null);
    return change instanceof ChangePlanner.Configure configure
            && configure.paths().contains(configure.config().pathOf(NodeConfig.KUBELET))
        ? configure
            .config()
            .versionAt(NodeConfig.KUBELET)
            .flatMap(version -> VersionSkew.ofKubelet(version, oldest))
        : Optional.empty();
  }

  /** Whatever can fail or take long while the node still serves comes before its drain. */
  private static NodeDecision prepare(
      NodeObservation seen, ChangePlanner.Change change, boolean reboots) {
    MachineState state = seen.state();
    NodeOperation earlier = state.operation();
    if (earlier != null && earlier.change().equals(change.id())) {
      return begin(seen, change, reboots);
    }
    NodeAction check =
        change instanceof ChangePlanner.Configure configure
            ? new NodeAction.DryRun(configure.config())
            : new NodeAction.Pull(change.id());
    return new Act(
        state,
        check,
        reply -> {
          if (reply instanceof ActionReply.Unfinished pulling) {
            return new Wait(state, pulling.report());
          }
          if (reply instanceof ActionReply.Failed failed) {
            return OperationSteps.afterFailure(
                seen,
                change.step(),
                change.id(),
                failed,
                seen.polling(seen.waiting(noTalosApi(change, failed.failure().meaning()))));
          }
          // Its turn was granted for a change with no reboot, so it must ask for another.
          return reply instanceof ActionReply.NeedsReboot && !reboots
              ? new Continue(state.withMember(state.member().withNeedsReboot(change.id())))
              : begin(seen, change, reboots);
        });
  }

  private static NodeDecision begin(
      NodeObservation seen, ChangePlanner.Change change, boolean reboots) {
    NodeInspection found = seen.inspected();
    TalosNodes.Answered answer = requireNonNull(found.talos());
    NodeView node = found.node();
    NodeOperation earlier = seen.state().operation();
    boolean cordons = reboots && node != null && !found.cordoned();
    NodeOperation.Before before =
        earlier != null
            ? new NodeOperation.Before(
                earlier.before().ready(),
                earlier.before().etcdHealthy(),
                earlier.before().schedulable() || cordons)
            : new NodeOperation.Before(
                seen.state().status().available() || (node != null && node.ready()),
                answer.etcdHealthy(),
                cordons);
    NodeOperation operation =
        NodeOperationBuilder.builder()
            .step(change.step())
            .change(change.id())
            .version(change instanceof ChangePlanner.Upgrade upgrade ? upgrade.version() : null)
            .reboots(reboots)
            .settles(
                !(change instanceof ChangePlanner.Configure configure
                    && ConfigPaths.inert(configure.paths())))
            .before(before)
            .specs(seen.specs())
            .stage(NodeOperation.Stage.DRAINING)
            .since(seen.now())
            .build();
    NodeObservation begun = seen.withState(seen.state().withOperation(operation));
    if (reboots && node != null) {
      return DrainSteps.drain(
          begun, node, drained -> OperationSteps.start(seen.withState(drained), operation));
    }
    // Without its etcd the API may be down for good, and only this change can bring it back.
    boolean mayRepairEtcd = seen.controlPlane() && !answer.etcdHealthy();
    return reboots
            && !found.kubernetesAnswers()
            && seen.state().status().nodeName() != null
            && !mayRepairEtcd
        ? new Wait(
            begun.state(),
            seen.awaitingKubernetes(
                "The Node cannot be drained while the Kubernetes API does not answer"))
        : OperationSteps.start(begun, operation);
  }

  private static Report rebootNotAllowed(NodeObservation seen, ChangePlanner.Change change) {
    return seen.waiting(
        MachineReason.REBOOT_NOT_ALLOWED.because(
            "To " + change.summary() + " needs a reboot, which its pool has not allowed",
            seen.machine().name()));
  }

  private static NodeDecision halt(MachineState state, Step step, Obstacle why) {
    return OperationSteps.end(
        state,
        ended ->
            new Wait(
                ended.withPending(new Pending(step, false, null, true)),
                Report.waiting(TalosStatus.BLOCKED, why)));
  }
}
