package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that decisions read from and act on: the real node and cluster, or a test's model of them.
 */
public interface NodeEnvironment {
  /** More than any run needs, so that a bug in the decisions cannot hold a thread for ever. */
  int MAX_DECISIONS = 100;

  /** An inspection, and the state with what it has shown of the node. */
  record Inspected(MachineState state, NodeInspection inspection) {}

  NodeObservation observe(MachineState state, @Nullable NodeInspection inspection);

  Inspected inspect(MachineState state, NodeInspection.Scope scope);

  /** Stores the state, and then makes the call. */
  ActionReply act(MachineState state, NodeAction action);

  /** Keeps the state for the end of the run. */
  void keep(MachineState state);

  /** Observes, decides and acts, until nothing is left to do or something must be waited for. */
  default Optional<Report> follow(
      Function<NodeObservation, NodeDecision> decide, MachineState start) {
    NodeInspection inspection = null;
    NodeDecision decision = new NodeDecision.Continue(start);
    for (int count = 0; count < MAX_DECISIONS; count++) {
      keep(decision.state());
      if (decision instanceof NodeDecision.Continue) {
        decision = decide.apply(observe(decision.state(), inspection));
      } else if (decision instanceof NodeDecision.Inspect inspect) {
        Inspected found = inspect(inspect.state(), inspect.scope());
        inspection = found.inspection();
        decision = new NodeDecision.Continue(found.state());
      } else if (decision instanceof NodeDecision.Act act) {
        inspection = null;
        decision = act.then().apply(act(act.state(), act.action()));
      } else {
        return decision instanceof NodeDecision.Wait wait
            ? Optional.of(wait.report())
            : Optional.empty();
      }
    }
    throw new IllegalStateException("The decisions about the node come to no end");
  }
}
