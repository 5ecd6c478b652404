package dev.slipway.talos.machine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.talos.decide.ActionReply;
import dev.slipway.talos.decide.MachineState;
import dev.slipway.talos.decide.NodeAction;
import dev.slipway.talos.decide.NodeEnvironment;
import dev.slipway.talos.decide.NodeInspection;
import dev.slipway.talos.decide.NodeObservation;
import dev.slipway.talos.decide.NodeOperation;
import dev.slipway.talos.decide.NodePlan;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A provisioned node and its cluster, as the decisions see them. */
record LiveNodeEnvironment(
    MachineRun machine,
    Snapshot<ClusterSpec, ClusterStatus> cluster,
    Report health,
    String freshTicket,
    Function<MachineState, NodePlan> plan,
    NodeInspector inspector,
    NodeActionExecutor actions)
    implements NodeEnvironment {

  @Override
  public NodeObservation observe(MachineState state, @Nullable NodeInspection inspection) {
    return new NodeObservation(
        machine.run.resource(),
        cluster,
        machine.claim().orElse(null),
        inspector.talos() != null,
        state,
        health,
        plan.apply(state),
        inspection,
        machine.run.approvedDigest(),
        freshTicket,
        Instant.now());
  }

  @Override
  public Inspected inspect(MachineState state, NodeInspection.Scope scope) {
    NodeOperation operation = state.operation();
    if (operation != null && operation.sendsConfig()) {
      plan.apply(state)
          .changeOf(operation)
          .ifPresent(change -> machine.keep(state.sawConfig(change.config())));
    }
    NodeInspection inspection = inspector.inspect(scope);
    return new Inspected(machine.state(), inspection);
  }

  @Override
  public ActionReply act(MachineState state, NodeAction action) {
    // It also fails if another instance has taken the Machine over.
    machine.run.recordIntent(state.progress());
    return actions.take(action);
  }

  @Override
  public void keep(MachineState state) {
    machine.keep(state);
  }
}
