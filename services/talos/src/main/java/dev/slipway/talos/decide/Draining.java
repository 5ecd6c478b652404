package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.talos.decide.Decision.Act;
import dev.slipway.talos.decide.Decision.Wait;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** Empties a Node before its node goes down. */
final class Draining {
  /** Time for a load balancer that watches Nodes to notice. */
  private static final Duration LEAVING = Duration.ofSeconds(1);

  private Draining() {}

  /**
   * A member first leaves its target pools in a run of its own, so that its status says so before
   * any Pod is evicted.
   */
  static Decision drain(Observation seen, NodeView node, Function<MachineState, Decision> drained) {
    MachineState state = unmarked(seen);
    if (!state.standing().targetPools().isEmpty()) {
      return leaveTargetPools(seen, state, node);
    }
    return new Act(
        state,
        new Action.Drain(node),
        reply ->
            reply instanceof Reply.Unfinished unfinished
                ? new Wait(state, unfinished.report())
                : drained.apply(state));
  }

  /** A dead member's Pods serve nobody, and a budget that counts on them would hold it for good. */
  static Decision evictWithoutWaiting(
      Observation seen, NodeView node, Function<MachineState, Decision> then) {
    MachineState state = unmarked(seen).sawTargetPools(List.of(), true);
    return new Act(state, new Action.Drain(node), reply -> then.apply(state));
  }

  /** A drain takes the labels of its target pools off the Node, so they are compared again. */
  private static MachineState unmarked(Observation seen) {
    MachineState state = seen.state();
    PoolMembership membership = seen.membership();
    return membership == null || membership.targetPools().isEmpty()
        ? state
        : state.withMember(state.member().withMarks(null));
  }

  private static Decision leaveTargetPools(Observation seen, MachineState state, NodeView node) {
    Report leaving =
        seen.waiting(
            MachineReason.LEAVING_TARGET_POOLS.because(
                "Node " + node.name() + " has left its target pools, and is drained next"));
    return new Act(
        state,
        new Action.LeaveTargetPools(node),
        reply -> new Wait(state.sawTargetPools(List.of(), true), leaving.recheckAfter(LEAVING)));
  }
}
