package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.BootstrapRecord;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.ClusterReason;
import dev.slipway.talos.status.PollInterval;
import dev.slipway.talos.status.TalosStatus;
import java.util.List;
import java.util.Optional;

/** Carries out what {@link BootstrapPlanner} decides. The choice is stored before the call. */
record EtcdBootstrapper(
    Run<ClusterSpec, ClusterStatus, ClusterProgress> run,
    ResultRecorder recorder,
    StoredBundle stored) {

  /** Empty once etcd exists; until then, what is waited for. */
  Optional<Report> advance(List<ClusterMachine> machines) {
    BootstrapPlanner.Decision decision =
        BootstrapPlanner.decide(
            stored.bootstrap(), machines, run.spec().controlPlaneEndpoint().url());
    if (decision instanceof BootstrapPlanner.Wait wait) {
      return Optional.of(Report.waiting(TalosStatus.PROVISIONING, wait.obstacle()));
    }
    if (decision instanceof BootstrapPlanner.AwaitExisting existing) {
      keep(stored.bootstrap().orElse(BootstrapRecord.EXISTING));
      // The Secret that secretsRef names is not watched.
      return Optional.of(
          Report.waiting(TalosStatus.PROVISIONING, existing.obstacle())
              .recheckAfter(PollInterval.SOON));
    }
    if (decision instanceof BootstrapPlanner.Ask ask) {
      return ask(ask.record());
    }
    keep(((BootstrapPlanner.Done) decision).record());
    return Optional.empty();
  }

  private Optional<Report> ask(BootstrapRecord record) {
    boolean first = stored.bootstrap().isEmpty();
    stored.record(recorder, record);
    // A Machine's clean-up is marked for deletion and then reads the record. This writes the record
    // and then reads the mark. So at least one of the two sees the other.
    if (run.find(Kinds.MACHINE, record.machine())
        .filter(
            machine ->
                machine.metadata().uid().equals(record.machineUid())
                    && !machine.metadata().deleting())
        .isEmpty()) {
      if (first) {
        stored.withdrawRecord(recorder);
      }
      return Optional.of(
          Report.retrying(
              TalosStatus.PROVISIONING,
              ClusterReason.WAITING_FOR_BOOTSTRAP_MACHINE
                  .because("Machine " + record.machine() + " is being deleted")
                  .withAdvice("Mark another control plane Machine.")));
    }
    run.recordIntent(new ClusterProgress(stored.bundle().fingerprint(), record));
    ApplyRef etcd =
        ApplyRef.of("EtcdCluster", "talos.dev", run.key().namespace(), run.key().name());
    try (TalosClient node = new TalosNodes(stored.bundle()).connect(record.address())) {
      boolean now = node.bootstrap() == TalosClient.Bootstrapped.NOW;
      recorder.applied(
          etcd, now ? Outcome.Change.CREATED : Outcome.Change.UNCHANGED, record.address());
    } catch (TalosException e) {
      recorder.failed(etcd, ErrorMessages.describe(e), e.failure().retryable());
      String asking = "Asking Machine " + record.machine() + " to bootstrap etcd: ";
      Obstacle why = ClusterReason.BOOTSTRAPPING.because(asking + e.failure().meaning());
      return Optional.of(PollInterval.again(run, Report.waiting(TalosStatus.BOOTSTRAPPING, why)));
    }
    keep(record.completed());
    return Optional.empty();
  }

  private void keep(BootstrapRecord record) {
    run.noteProgress(new ClusterProgress(stored.bundle().fingerprint(), record));
    stored.record(recorder, record);
  }
}
