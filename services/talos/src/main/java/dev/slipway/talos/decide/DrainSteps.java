package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.talos.decide.NodeDecision.Act;
import dev.slipway.talos.decide.NodeDecision.Wait;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** Decides how to drain a Node before its server goes down. */
final class DrainSteps {
  /** Time for a load balancer that watches Nodes to notice. */
  private static final Duration LEAVING = Duration.ofSeconds(1);

  private DrainSteps() {}

  /**
   * A member first leaves its target pools in a run of its own, so that its status says so before
   * any Pod is evicted.
   */
  static NodeDecision drain(
      NodeObservation seen, NodeView node, Function<MachineState, NodeDecision> drained) {
    MachineState state = withLabelsStale(seen);
    if (!state.standing().targetPools().isEmpty()) {
      return leaveTargetPools(seen, state, node);
    }
    return new Act(
        state,
        new NodeAction.Drain(node),
        reply ->
            reply instanceof ActionReply.Unfinished unfinished
                ? new Wait(state, unfinished.report())
                : drained.apply(state));
  }

  /** A dead member's Pods serve nobody, and a budget that counts on them would hold it for good. */
  static NodeDecision evictWithoutWaiting(
      NodeObservation seen, NodeView node, Function<MachineState, NodeDecision> then) {
    MachineState state = withLabelsStale(seen).sawTargetPools(List.of(), true);
    return new Act(state, new NodeAction.Drain(node), reply -> then.apply(state));
  }

  /** A drain removes the Node's target pool labels, so forget that they were written. */
  private static MachineState withLabelsStale(NodeObservation seen) {
    MachineState state = seen.state();
    PoolMembership membership = seen.membership();
    return membership == null || membership.targetPools().isEmpty()
        ? state
        : state.withMember(state.member().withMarks(null));
  }

  private static NodeDecision leaveTargetPools(
      NodeObservation seen, MachineState state, NodeView node) {
    Report leaving =
        seen.waiting(
            MachineReason.LEAVING_TARGET_POOLS.because(
                "Node " + node.name() + " has left its target pools, and is drained next"));
    return new Act(
        state,
        new NodeAction.LeaveTargetPools(node),
        reply -> new Wait(state.sawTargetPools(List.of(), true), leaving.recheckAfter(LEAVING)));
  }
}
