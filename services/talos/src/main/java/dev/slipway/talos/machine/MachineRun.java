package dev.slipway.talos.machine;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.talos.decide.HostClaimSteps;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.MachineState;
import dev.slipway.talos.etcd.ControlPlaneNode;
import dev.slipway.talos.node.NodeAddresses;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** One run on a Machine, with the state that it has reached so far. */
final class MachineRun {
  final Run<MachineSpec, MachineStatus, MachineProgress> run;
  final ResultRecorder recorder;
  private MachineState state;

  MachineRun(Run<MachineSpec, MachineStatus, MachineProgress> run) {
    this.run = run;
    this.recorder = run.plan(List.of());
    this.state = MachineState.of(run.resource(), run.progress().orElse(MachineProgress.NONE));
  }

  MachineState state() {
    return state;
  }

  boolean isControlPlane() {
    return run.spec().role() == MachineSpec.Role.CONTROLPLANE;
  }

  MachineStatus status() {
    return state.status();
  }

  /**
   * Takes on the new state. Its progress is committed when the run ends, also if the run throws.
   */
  void keep(MachineState next) {
    if (!next.progress().equals(state.progress())) {
      run.noteProgress(next.progress());
    }
    for (Outcome outcome : next.outcomes()) {
      // A node that is as its specs ask may still have failed a change earlier in this run.
      if (outcome instanceof Outcome.Applied applied
          && applied.action() == Outcome.Change.UNCHANGED) {
        recorder.addIfAbsent(outcome);
      } else {
        recorder.add(outcome);
      }
    }
    state = next.withOutcomes(List.of());
  }

  void update(UnaryOperator<MachineState> change) {
    keep(change.apply(state));
  }

  void updateStatus(UnaryOperator<MachineStatus> change) {
    state = state.withStatus(change.apply(state.status()));
  }

  /**
   * Reads the other Machines' addresses, which then do not count as this one's. Call it before each
   * probe of the node.
   */
  void loadOthersAddresses() {
    String cluster = run.spec().clusterRef();
    state =
        state.withOthersAddresses(
            NodeAddresses.ofOthers(run.key().name(), run.peekInCluster(Kinds.MACHINE, cluster)));
    if (state.addressConflict().isPresent()) {
      // Only during a conflict should every change of another Machine wake this one.
      var unused = run.inCluster(Kinds.MACHINE, cluster);
    }
  }

  /** The Machine's own claim. */
  Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim() {
    return run.find(Kinds.HOST_CLAIM, run.key().name())
        .filter(claim -> HostClaimSteps.isOwn(run.resource(), claim));
  }

  ControlPlaneNode asControlPlane() {
    return ControlPlaneNode.of(run.key().name(), state.status(), state.othersAddresses());
  }

  /** The cluster's control planes, with this one as the run knows it. */
  List<ControlPlaneNode> controlPlanes() {
    return ControlPlaneNode.allOf(run, run.spec().clusterRef()).stream()
        .map(each -> each.machine().equals(run.key().name()) ? asControlPlane() : each)
        .toList();
  }
}
