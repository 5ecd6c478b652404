package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What a run does next, and the state that it goes on with. */
public sealed interface Decision {
  MachineState state();

  /** Nothing is left to do. */
  record Done(MachineState state) implements Decision {}

  /** The run ends. */
  record Wait(MachineState state, Report report) implements Decision {}

  /** Decide again. */
  record Continue(MachineState state) implements Decision {}

  /** Ask the node and its cluster, and decide again. */
  record Inspect(MachineState state, Inspection.Scope scope) implements Decision {}

  /**
   * The state is stored before the call, so that a run after a crash knows that it may have been
   * made.
   */
  record Act(MachineState state, Action action, Function<Reply, Decision> then)
      implements Decision {}

  /** The same, with a change to whichever report it ends in. */
  default Decision reporting(UnaryOperator<Report> change) {
    if (this instanceof Act act) {
      return new Act(act.state(), act.action(), reply -> act.then().apply(reply).reporting(change));
    }
    return this instanceof Wait wait ? new Wait(wait.state(), change.apply(wait.report())) : this;
  }
}
