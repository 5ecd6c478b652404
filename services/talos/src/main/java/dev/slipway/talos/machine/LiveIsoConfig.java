package dev.slipway.talos.machine;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.PollInterval;
import dev.slipway.talos.status.TalosStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Gives a node that booted from an ISO its config, since Metal3 gives such a host no user data. */
final class LiveIsoConfig {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private LiveIsoConfig() {}

  /** Empty unless the node waited for a config. */
  static Optional<Report> sendConfig(
      MachineRun machine, TalosNodes talos, ManagementCluster management) {
    Run<MachineSpec, MachineStatus, MachineProgress> run = machine.run;
    MachineStatus status = machine.status();
    ObjectRef secret = status.bootstrapDataSecretRef();
    // Maintenance mode proves no identity, so a node that has once proved its own gets no keys this
    // way.
    if (status.talosAddress() != null || secret == null || !bootedFromIso(run)) {
      return Optional.empty();
    }
    machine.loadOthersAddresses();
    for (String address : machine.state().ips()) {
      if (talos
          .probe(List.of(address))
          .equals(new TalosNodes.Silent(TalosFailure.UNTRUSTED_NODE))) {
        return ManagedSecrets.machineConfig(management, secret)
            .map(config -> PollInterval.again(run, send(run, machine.recorder, address, config)));
      }
    }
    return Optional.empty();
  }

  private static boolean bootedFromIso(Run<MachineSpec, MachineStatus, MachineProgress> run) {
    return run.find(Kinds.HOST_CLAIM, run.key().name())
        .flatMap(Snapshot::details)
        .map(HostClaimStatus::imaging)
        .filter(written -> written.image().format() == Image.Format.LIVE_ISO)
        .isPresent();
  }

  private static Report send(
      Run<MachineSpec, MachineStatus, MachineProgress> run,
      ResultRecorder recorder,
      String address,
      String config) {
    ApplyRef item =
        ApplyRef.of("MachineConfig", "talos.dev", run.key().namespace(), run.key().name());
    run.checkOwnership();
    try (TalosClient node = TalosClient.connectUnverified(address, TIMEOUT)) {
      node.applyConfiguration(config, ApplyMode.REBOOT);
    } catch (TalosException e) {
      recorder.failed(item, e.failure().meaning(), e.failure().retryable());
      return Report.retrying(
          TalosStatus.BOOTING,
          MachineReason.CONFIG_NOT_TAKEN.because(
              "The node at "
                  + address
                  + " did not take its config in maintenance mode: "
                  + e.failure().meaning()));
    }
    recorder.applied(item, Outcome.Change.CREATED, address);
    return Report.waiting(
        TalosStatus.BOOTING,
        MachineReason.WAITING_FOR_TALOS_API
            .because("The node at " + address + " has its config, and installs Talos")
            .withAdvice("Nothing: this takes minutes."));
  }
}
