package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.decide.NodeDecision.Act;
import dev.slipway.talos.decide.NodeDecision.Done;
import dev.slipway.talos.decide.NodeDecision.Inspect;
import dev.slipway.talos.decide.NodeDecision.Wait;
import dev.slipway.talos.decide.NodeInspection.Scope;
import dev.slipway.talos.etcd.EtcdAssessment;
import dev.slipway.talos.node.NodeAddresses;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.PollInterval;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Decides how a deleted Machine's node is drained, removed from etcd and wiped. */
public final class RemovalSteps {
  private static final String PURPOSE = "leave the cluster";

  private RemovalSteps() {}

  /** Done once the host may be freed. */
  public static NodeDecision decide(NodeObservation seen) {
    MachineState state = seen.state();
    if (seen.existing() && !state.status().infrastructureReady()) {
      return new Done(
          state.withOutcome(
              Outcome.NotAttempted.of(
                  state.item(),
                  Outcome.Reason.FILTERED,
                  "it was never taken over, and is left as it is")));
    }
    if (seen.existing() && !state.progress().resetApproved()) {
      HeldPlan plan = WipeCheck.resetOf(seen.machine());
      // The approval is put on record, since a later one for its volumes takes its place.
      return plan.digest().equals(seen.approved())
          ? new NodeDecision.Continue(state.withProgress(state.progress().withResetApproved(true)))
          : new Wait(
              state,
              seen.waiting(
                      MachineReason.RESET_NEEDS_APPROVAL.because(
                          plan.summary(), seen.machine().name()))
                  .holding(plan));
    }
    boolean clusterStays = !seen.cluster().metadata().deleting();
    if (!seen.hasSecrets() && clusterStays && seen.controlPlane()) {
      return new Wait(
          state,
          seen.waiting(
                  MachineReason.ETCD_STATE_UNKNOWN
                      .because(
                          "Without the Cluster's secrets, etcd cannot be asked whether it can spare this node")
                      .withAdvice("See: slipway describe cluster " + seen.cluster().name()))
              .recheckAfter(PollInterval.SOON));
    }
    if (seen.lacks(Scope.TALOS)) {
      return new Inspect(state, Scope.TALOS);
    }
    if (state.progress().resetAt() != null) {
      return wipe(seen, state);
    }
    // Without the secrets, nothing shows that it is dead.
    boolean alive = seen.inspected().talos() != null || !seen.hasSecrets();
    MachineState asking = DisruptionTurns.ask(seen, Step.REMOVAL, alive);
    NodeDecision queued = new Wait(asking, DisruptionTurns.waiting(seen, PURPOSE));
    boolean granted = DisruptionTurns.granted(seen, asking);
    if (!clusterStays) {
      // Nothing blocks the deletion of a Cluster, but members leave etcd one by one while they can.
      if (seen.inspected().etcd() == null || !alive) {
        return wipe(seen, state);
      }
      return granted ? leaveEtcd(seen, asking, (leaving, reply) -> wipe(seen, leaving)) : queued;
    }
    // A node that etcd cannot spare is not drained, and leaves the turn to other Machines.
    Function<Report, NodeDecision> yieldTurn =
        why -> new Wait(DisruptionTurns.yieldTurn(state, Step.REMOVAL, alive), why);
    NodeInspection found = seen.inspected();
    Optional<NodeConfig> config = Optional.ofNullable(seen.plan().running());
    Optional<Obstacle> objection =
        NodeRoleCheck.mismatch(seen.machine().spec().role(), config, found.talos())
            .or(() -> Optional.ofNullable(found.etcd()).map(EtcdAssessment::objectionToRemoval));
    if (objection.isPresent()) {
      return yieldTurn.apply(seen.waiting(objection.get()).recheckAfter(PollInterval.SOON));
    }
    // Once it has begun to leave etcd it is drained already, and its own API server may be down.
    if (state.progress().etcdMemberId() != null || !mayHaveNode(state, seen.cluster())) {
      return granted ? leave(seen, asking) : queued;
    }
    // Many Machines may wait for a turn. Only one that has it, or awaits approval, reads the
    // cluster.
    if (!granted && !seen.held()) {
      return queued;
    }
    return WipeCheck.guard(
        seen.withState(asking),
        yieldTurn,
        () -> granted ? drain(seen.withState(asking), alive) : queued);
  }

  public static boolean mayHaveNode(
      MachineState state, Snapshot<ClusterSpec, ClusterStatus> cluster) {
    return !NodeAddresses.of(state.status()).isEmpty()
        && cluster.details().map(ClusterStatus::kubeconfigRef).isPresent();
  }

  private static NodeDecision drain(NodeObservation seen, boolean alive) {
    NodeView node = seen.inspected().node();
    if (node == null) {
      return leave(seen, seen.state());
    }
    return seen.membership() != null && !alive && !node.ready()
        ? DrainSteps.evictWithoutWaiting(seen, node, state -> leave(seen, state))
        : DrainSteps.drain(seen, node, state -> leave(seen, state));
  }

  private static NodeDecision leave(NodeObservation seen, MachineState state) {
    return seen.inspected().etcd() == null
        ? wipe(seen, state)
        : leaveEtcd(
            seen,
            state,
            (leaving, reply) ->
                reply instanceof ActionReply.Unfinished unfinished
                    ? new Wait(leaving, unfinished.report())
                    : wipe(seen, leaving));
  }

  private static NodeDecision leaveEtcd(
      NodeObservation seen,
      MachineState state,
      BiFunction<MachineState, ActionReply, NodeDecision> then) {
    Long member = requireNonNull(seen.inspected().etcd()).memberId();
    MachineState leaving =
        member == null ? state : state.withProgress(state.progress().withEtcdMemberId(member));
    return new Act(leaving, new NodeAction.LeaveEtcd(), reply -> then.apply(leaving, reply));
  }

  private static NodeDecision wipe(NodeObservation seen, MachineState state) {
    return WipeSteps.wipe(seen.withState(state.unavailable()), Done::new);
  }
}
