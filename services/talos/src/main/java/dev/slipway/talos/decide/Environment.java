package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that decisions read from and act on: the real node and cluster, or a test's model of them.
 */
public interface Environment {
  /** More than any run takes, so that a fault in the decisions cannot hold a thread for ever. */
  int MOST_DECISIONS = 100;

  /** An inspection, and the state with what it has shown of the node. */
  record Inspected(MachineState state, Inspection inspection) {}

  Observation observe(MachineState state, @Nullable Inspection inspection);

  Inspected inspect(MachineState state, Inspection.Scope scope);

  /** Stores the state, and then makes the call. */
  Reply act(MachineState state, Action action);

  /** Keeps the state for the end of the run. */
  void keep(MachineState state);

  /** Observes, decides and acts, until nothing is left to do or something must be waited for. */
  default Optional<Report> follow(Function<Observation, Decision> decide, MachineState start) {
    Inspection inspection = null;
    Decision decision = new Decision.Continue(start);
    for (int count = 0; count < MOST_DECISIONS; count++) {
      keep(decision.state());
      if (decision instanceof Decision.Continue) {
        decision = decide.apply(observe(decision.state(), inspection));
      } else if (decision instanceof Decision.Inspect inspect) {
        Inspected found = inspect(inspect.state(), inspect.scope());
        inspection = found.inspection();
        decision = new Decision.Continue(found.state());
      } else if (decision instanceof Decision.Act act) {
        inspection = null;
        decision = act.then().apply(act(act.state(), act.action()));
      } else {
        return decision instanceof Decision.Wait wait
            ? Optional.of(wait.report())
            : Optional.empty();
      }
    }
    throw new IllegalStateException("The decisions about the node come to no end");
  }
}
