package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.Status;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.PollInterval;
import dev.slipway.talos.status.TalosStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Makes an existing node its Machine's, by putting the config that it runs with on record. */
final class MachineTakeover {
  private MachineTakeover() {}

  /** Empty once the node is taken over; until then, what is waited for. */
  static Optional<Report> advance(MachineRun machine, ExistingNode node, ManagedSecrets secrets) {
    if (machine.status().infrastructureReady()) {
      return Optional.empty();
    }
    String address =
        NetworkAddresses.canonical(requireNonNull(machine.run.spec().existing()).address());
    machine.loadOthersAddresses();
    ExistingNode.Finding finding =
        machine.state().othersAddresses().contains(address)
            ? new ExistingNode.Waits(
                Report.waiting(
                    TalosStatus.BLOCKED,
                    MachineReason.NODE_MISMATCH
                        .because("The node at " + address + " is another Machine's")
                        .withAdvice("Delete this Machine, which leaves the node as it is.")))
            : node.examine(machine.run.approvedDigest());
    if (!(finding instanceof ExistingNode.Fits fits)) {
      Report waiting = ((ExistingNode.Waits) finding).report();
      machine.recorder.notAttempted(
          machine.state().item(), Outcome.Reason.FILTERED, waiting.readiness().message());
      return Optional.of(
          PollInterval.again(machine.run.resource(), Instant.now(), waiting, PollInterval.SOON));
    }
    SecretOwner owner = SecretOwner.of(machine.run.metadata());
    ObjectRef secret = owner.secret("config-existing");
    secrets.ensure(
        machine.recorder,
        owner,
        secret,
        MachineStatus.CONFIG_KEY,
        previous -> fits.config().yaml());
    machine.updateStatus(
        status ->
            status
                .withInfrastructureReady(true)
                .withBootstrapDataSecretRef(secret)
                .withAddresses(List.of(new Address(Address.INTERNAL_IP, address))));
    machine.update(state -> state.sawTalos(fits.answer()));
    return Optional.empty();
  }

  /**
   * Holds a new Machine back until the running cluster is known. With wrong secrets its host would
   * be wiped in vain, and with an existing control plane's hostname it would evict that from etcd.
   */
  static Optional<Report> holdNewMachine(
      MachineRun machine, Snapshot<ClusterSpec, ClusterStatus> cluster) {
    if (machine.status().bootstrapDataSecretRef() != null || machine.status().hostRef() != null) {
      return Optional.empty();
    }
    boolean initialized = cluster.details().filter(ClusterStatus::initialized).isPresent();
    return machine.run.peekInCluster(Kinds.MACHINE, cluster.name()).stream()
        .filter(other -> other.spec().existing() != null)
        .filter(
            other ->
                !initialized
                    || (other.spec().role() == MachineSpec.Role.CONTROLPLANE
                        && other.details().map(MachineStatus::nodeName).isEmpty()))
        .findFirst()
        .map(
            other ->
                MachineReason.WAITING_FOR_TAKEOVER.because(
                    "No host is imaged until the existing control planes have been taken over",
                    cluster.name()))
        .map(why -> Report.waiting(Status.PENDING, why).recheckAfter(PollInterval.SOON));
  }
}
