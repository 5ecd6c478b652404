package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.loop.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.Address;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.ObjectRef;
import dev.slipway.talos.node.Addresses;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Machine's status while a run fills it in. What the run does not reach stays as it was. */
final class Findings {
  private final String machine;
  private boolean provisioned;
  private boolean joined;
  private @Nullable ObjectRef config;
  private @Nullable ObjectRef host;
  private @Nullable String nodeName;
  private List<Address> addresses;
  private @Nullable String talosAddress;
  private long clusterGeneration;

  Findings(Snapshot<MachineSpec, MachineStatus> resource) {
    MachineStatus last =
        resource
            .details()
            .orElse(new MachineStatus(false, false, false, null, null, null, List.of(), null, 0));
    machine = resource.name();
    provisioned = last.infrastructureReady();
    joined = last.bootstrapReady();
    config = last.bootstrapDataSecretRef();
    host = last.hostRef();
    nodeName = last.nodeName();
    addresses = last.addresses();
    talosAddress = last.talosAddress();
    clusterGeneration = last.clusterGeneration();
  }

  /** Talos cuts a hostname at its first dot. */
  static String hostnameOf(String machine) {
    return machine.split("\\.", -1)[0];
  }

  void sawCluster(Metadata cluster) {
    clusterGeneration = cluster.generation();
  }

  void sawClaim(HostClaimStatus claim) {
    provisioned = claim.provisioned();
    host = claim.hostRef();
    addresses = claim.addresses();
  }

  void storedConfig(ObjectRef secret) {
    config = secret;
  }

  void sawTalosAt(String address) {
    talosAddress = address;
  }

  void sawJoined() {
    joined = true;
  }

  void sawNode(String name) {
    nodeName = name;
  }

  /** The name of its Node, or the one that its Node will have. */
  String hostname() {
    return requireNonNullElse(nodeName, hostnameOf(machine));
  }

  List<String> ips() {
    return Addresses.of(status(false));
  }

  MachineStatus status(boolean ready) {
    return new MachineStatus(
        ready,
        provisioned,
        joined,
        config,
        host,
        nodeName,
        addresses,
        talosAddress,
        clusterGeneration);
  }

  Report addTo(Report report) {
    return report.withDetails(status(report.readiness().holds()));
  }
}
