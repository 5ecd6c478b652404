package dev.slipway.talos.machine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.talos.decide.MachineState;
import dev.slipway.talos.decide.Notes;
import dev.slipway.talos.decide.Provisioning;
import dev.slipway.talos.etcd.ControlPlane;
import dev.slipway.talos.node.Addresses;
import dev.slipway.talos.status.KubernetesCalls;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** One run on a Machine, with the state that it has reached so far. */
final class MachineRun {
  final Run<MachineSpec, MachineStatus, Notes> run;
  final ResultRecorder recorder;
  private MachineState state;

  private MachineRun(Run<MachineSpec, MachineStatus, Notes> run) {
    this.run = run;
    this.recorder = run.plan(List.of());
    this.state = MachineState.of(run.resource(), run.progress().orElse(Notes.NONE));
  }

  /** Does the work, and adds the status that it has left to its report. */
  static Report of(Run<MachineSpec, MachineStatus, Notes> run, Function<MachineRun, Report> work) {
    MachineRun machine = new MachineRun(run);
    Report report = KubernetesCalls.inRun(() -> work.apply(machine));
    return report.withDetails(machine.state.status().withReady(report.readiness().holds()));
  }

  MachineState state() {
    return state;
  }

  MachineStatus status() {
    return state.status();
  }

  /** Its notes are committed when the run ends, also if that throws. */
  void keep(MachineState next) {
    if (!next.notes().equals(state.notes())) {
      run.noteProgress(next.notes());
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
   * From here on, no address of another Machine counts as this one's. Call it before each look at
   * the node.
   */
  void noteOthersAddresses() {
    String cluster = run.spec().clusterRef();
    state =
        state.withOthersAddresses(
            Addresses.ofOthers(run.key().name(), run.peekInCluster(Kinds.MACHINE, cluster)));
    if (state.addressConflict().isPresent()) {
      // Only now is it worth being woken by each change of the others.
      var unused = run.inCluster(Kinds.MACHINE, cluster);
    }
  }

  /** The Machine's own claim. */
  Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim() {
    return run.find(Kinds.HOST_CLAIM, run.key().name())
        .filter(claim -> Provisioning.isOwn(run.resource(), claim));
  }

  ControlPlane asControlPlane() {
    return ControlPlane.of(run.key().name(), state.status(), state.othersAddresses());
  }

  /** The cluster's control planes, with this one as the run knows it. */
  List<ControlPlane> controlPlanes() {
    return ControlPlane.allOf(run, run.spec().clusterRef()).stream()
        .map(each -> each.machine().equals(run.key().name()) ? asControlPlane() : each)
        .toList();
  }
}
