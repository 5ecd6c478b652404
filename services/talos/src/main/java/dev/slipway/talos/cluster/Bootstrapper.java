package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.BootstrapRecord;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.ClusterReason;
import dev.slipway.talos.status.TalosStatus;
import java.util.List;
import java.util.Optional;

/** Carries out what {@link Bootstrap} decides, with the record always ahead of the call. */
final class Bootstrapper {
  private final Run<ClusterSpec, ClusterStatus, Remembered> run;
  private final ResultRecorder recorder;
  private final StoredBundle stored;

  Bootstrapper(
      Run<ClusterSpec, ClusterStatus, Remembered> run,
      ResultRecorder recorder,
      StoredBundle stored) {
    this.run = run;
    this.recorder = recorder;
    this.stored = stored;
  }

  /** Empty once etcd exists; until then, what is waited for. */
  Optional<Report> advance(List<Member> machines) {
    Bootstrap.Decision decision =
        Bootstrap.decide(stored.bootstrap(), machines, run.spec().controlPlaneEndpoint().url());
    if (decision instanceof Bootstrap.Wait wait) {
      return Optional.of(Report.waiting(TalosStatus.PROVISIONING, wait.obstacle()));
    }
    if (decision instanceof Bootstrap.Ask ask) {
      return ask(ask.record());
    }
    keep(((Bootstrap.Done) decision).record());
    return Optional.empty();
  }

  private Optional<Report> ask(BootstrapRecord record) {
    boolean first = stored.bootstrap().isEmpty();
    stored.record(recorder, record);
    // A Machine's clean-up reads the record after its mark, and this reads the mark after the
    // record, so one of the two sees the other.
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
    run.recordIntent(new Remembered(stored.bundle().fingerprint(), record));
    ApplyRef etcd =
        ApplyRef.of("EtcdCluster", "talos.dev", run.key().namespace(), run.key().name());
    try (TalosClient node = new TalosNodes(stored.bundle()).connect(record.address())) {
      boolean now = node.bootstrap() == TalosClient.Bootstrapped.NOW;
      recorder.applied(
          etcd, now ? Outcome.Change.CREATED : Outcome.Change.UNCHANGED, record.address());
    } catch (TalosException e) {
      recorder.failed(etcd, ErrorMessages.describe(e), e.failure().retryable());
      return Optional.of(
          Polling.again(
              run,
              Report.waiting(
                  TalosStatus.BOOTSTRAPPING,
                  ClusterReason.BOOTSTRAPPING.because(
                      "Asking Machine "
                          + record.machine()
                          + " to bootstrap etcd: "
                          + e.failure().meaning()))));
    }
    keep(record.completed());
    return Optional.empty();
  }

  private void keep(BootstrapRecord record) {
    run.noteProgress(new Remembered(stored.bundle().fingerprint(), record));
    stored.record(recorder, record);
  }
}
