package dev.slipway.talos.machine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.talos.decide.Action;
import dev.slipway.talos.decide.Environment;
import dev.slipway.talos.decide.Inspection;
import dev.slipway.talos.decide.MachineState;
import dev.slipway.talos.decide.NodePlan;
import dev.slipway.talos.decide.Observation;
import dev.slipway.talos.decide.Operation;
import dev.slipway.talos.decide.Reply;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A provisioned node and its cluster, as the decisions see them. */
final class RunningNode implements Environment {
  private final MachineRun machine;
  private final Snapshot<ClusterSpec, ClusterStatus> cluster;
  private final Report health;
  private final Function<MachineState, NodePlan> plan;
  private final Inspector inspector;
  private final NodeActions actions;
  private final String freshTicket = UUID.randomUUID().toString();

  RunningNode(
      MachineRun machine,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      Report health,
      Function<MachineState, NodePlan> plan,
      Inspector inspector,
      NodeActions actions) {
    this.machine = machine;
    this.cluster = cluster;
    this.health = health;
    this.plan = plan;
    this.inspector = inspector;
    this.actions = actions;
  }

  @Override
  public Observation observe(MachineState state, @Nullable Inspection inspection) {
    return new Observation(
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
  public Inspected inspect(MachineState state, Inspection.Scope scope) {
    Operation operation = state.operation();
    if (operation != null && operation.sendsConfig()) {
      plan.apply(state)
          .changeOf(operation)
          .ifPresent(change -> machine.keep(state.sawConfig(change.config())));
    }
    Inspection inspection = inspector.inspect(scope);
    return new Inspected(machine.state(), inspection);
  }

  @Override
  public Reply act(MachineState state, Action action) {
    // It also fails if another instance has taken the Machine over.
    machine.run.recordIntent(state.notes());
    return actions.take(action);
  }

  @Override
  public void keep(MachineState state) {
    machine.keep(state);
  }
}
