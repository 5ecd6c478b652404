package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What a run does next to a node, and the state that it continues with. */
public sealed interface NodeDecision {
  MachineState state();

  /** Nothing is left to do. */
  record Done(MachineState state) implements NodeDecision {}

  /** The run ends. */
  record Wait(MachineState state, Report report) implements NodeDecision {}

  /** Decide again. */
  record Continue(MachineState state) implements NodeDecision {}

  /** Ask the node and its cluster, and decide again. */
  record Inspect(MachineState state, NodeInspection.Scope scope) implements NodeDecision {}

  /**
   * The state is stored before the call, so that a run after a crash knows that it may have been
   * made.
   */
  record Act(MachineState state, NodeAction action, Function<ActionReply, NodeDecision> then)
      implements NodeDecision {}

  /** The same decision, with a change to the report that it ends in. */
  default NodeDecision reporting(UnaryOperator<Report> change) {
    if (this instanceof Act act) {
      return new Act(act.state(), act.action(), reply -> act.then().apply(reply).reporting(change));
    }
    return this instanceof Wait wait ? new Wait(wait.state(), change.apply(wait.report())) : this;
  }
}
