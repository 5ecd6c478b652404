package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.loop.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.Address;
import dev.slipway.model.kinds.HostCare;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.MachineStatus.Pending;
import dev.slipway.model.kinds.Membership;
import dev.slipway.model.kinds.ObjectRef;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.change.Version;
import dev.slipway.talos.etcd.ControlPlane;
import dev.slipway.talos.node.Addresses;
import dev.slipway.talos.node.NodeIdentity;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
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
  private @Nullable String bootId;
  private long clusterGeneration;
  private @Nullable String talosVersion;
  private @Nullable String controlPlaneVersion;
  private @Nullable String kubeletVersion;
  private boolean extensions;
  private boolean available;
  private @Nullable Pending pending;
  private boolean endedTurn;
  private Set<String> othersAddresses = Set.of();
  private @Nullable String schematic;
  private final boolean member;
  private final boolean wasAvailable;
  private final int updatesDoneBefore;
  private Membership.Standing standing;
  private boolean nodesUnknown;

  Findings(Snapshot<MachineSpec, MachineStatus> resource) {
    MachineStatus last = resource.details().orElse(MachineStatus.NONE);
    machine = resource.name();
    provisioned = last.infrastructureReady();
    joined = last.bootstrapReady();
    config = last.bootstrapDataSecretRef();
    host = last.hostRef();
    nodeName = last.nodeName();
    addresses = last.addresses();
    talosAddress = last.talosAddress();
    clusterGeneration = last.clusterGeneration();
    talosVersion = last.talosVersion();
    controlPlaneVersion = last.controlPlaneVersion();
    kubeletVersion = last.kubeletVersion();
    extensions = last.extensions();
    pending = last.pending();
    Membership membership = resource.spec().membership();
    member = membership != null;
    wasAvailable = last.available();
    // Its first boot answers the restarts that were ordered before.
    int restarts = membership == null ? 0 : membership.orders().restarts();
    standing =
        requireNonNullElse(
            last.membership(),
            Membership.Standing.NONE.withDone(Membership.Orders.NONE.withRestarts(restarts)));
    updatesDoneBefore = standing.done().updates();
  }

  /** Talos cuts a hostname at its first dot. */
  static String hostnameOf(String machine) {
    return machine.split("\\.", -1)[0];
  }

  void sawCluster(Metadata cluster) {
    clusterGeneration = cluster.generation();
  }

  /**
   * From here on, no address of another Machine counts as this one's. Call it before acting on the
   * node, and not at rest: to read the others is to be woken by each change of theirs.
   */
  void sawMachines(List<Snapshot<MachineSpec, MachineStatus>> cluster) {
    othersAddresses = Addresses.ofOthers(machine, cluster);
  }

  void sawClaim(HostClaimStatus claim) {
    provisioned = claim.provisioned();
    host = claim.hostRef();
    addresses = claim.addresses();
  }

  /** The node may be at the addresses of this config, beside those from inspection. */
  void sawConfig(NodeConfig taken) {
    addresses =
        Stream.concat(
                addresses.stream(),
                taken.addresses().stream().map(ip -> new Address(Address.INTERNAL_IP, ip)))
            .distinct()
            .toList();
  }

  void storedConfig(ObjectRef secret) {
    config = secret;
  }

  void sawTalos(TalosNodes.Answered answer) {
    talosAddress = answer.address();
    talosVersion = answer.version();
    bootId = answer.bootId();
  }

  void sawJoined() {
    joined = true;
  }

  void sawNode(NodeView node) {
    nodeName = node.name();
    kubeletVersion = node.system().kubeletVersion();
    extensions = node.system().extensions();
    // Talos annotates a Node only after the kubelet has registered it.
    schematic = node.ready() ? node.system().schematic() : null;
  }

  void sawControlPlane(Optional<Version> version) {
    controlPlaneVersion = version.map(Version::toString).orElse(null);
  }

  /** The Nodes have not been listed yet, as after a restart of this service. */
  void sawNoNodeList() {
    nodesUnknown = true;
  }

  /** A member is not taken for failed, and out of its target pools, for want of that list. */
  void sawHealth(Report health) {
    available = health.readiness().holds() || (member && nodesUnknown && wasAvailable);
  }

  void sawAvailable(boolean works) {
    available = works;
  }

  /** A member's host is being written, and its first boot will answer these restarts. */
  void awaitsImage(int restarts) {
    provisioned = false;
    nodeName = null;
    talosAddress = null;
    talosVersion = null;
    kubeletVersion = null;
    extensions = false;
    did(standing.done().withRestarts(restarts));
    sawTargetPools(List.of(), true);
  }

  Membership.Standing standing() {
    return standing;
  }

  /** No count of restarts ever falls. */
  void did(Membership.Orders orders) {
    standing =
        standing.withDone(
            orders.withRestarts(Math.max(orders.restarts(), standing.done().restarts())));
  }

  void leftUpdateUndone() {
    did(standing.done().withUpdates(updatesDoneBefore));
  }

  void sawLocalVolumes(int count) {
    standing = standing.withLocalVolumes(count);
  }

  void sawCare(HostCare told) {
    standing = standing.withCare(told);
  }

  void sawTargetPools(List<String> labelled, boolean toBeDrained) {
    standing =
        toBeDrained && !standing.targetPools().isEmpty()
            ? standing.drained()
            : standing.withTargetPools(labelled);
  }

  void wants(@Nullable Pending next) {
    pending = next;
  }

  /** The ticket of the last status is spent, and the next step needs a new one. */
  void endTurn() {
    endedTurn = true;
  }

  boolean endedTurn() {
    return endedTurn;
  }

  /** The name of its Node, or the one that its Node will have. */
  String hostname() {
    return requireNonNullElse(nodeName, hostnameOf(machine));
  }

  List<String> ips() {
    return Addresses.own(status(false), othersAddresses);
  }

  /** Why nothing that answers can be taken for this Machine's node, if so. */
  Optional<Hold> addressConflict() {
    List<String> all = Addresses.of(status(false));
    return all.isEmpty() || !ips().isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Hold(
                "AddressShared",
                "Another Machine's host has the same address, "
                    + String.join(", ", all)
                    + ", so it is unknown which node answers there",
                "Delete the Machine whose host is dead, and reserve each host's address."));
  }

  NodeIdentity identity() {
    // At a shared address, the boot may be that of the other Machine's node.
    List<String> own = ips();
    boolean ownBoot = talosAddress != null && own.contains(Addresses.canonical(talosAddress));
    return new NodeIdentity(
        hostname(), nodeName != null, ownBoot ? bootId : null, Addresses.of(status(false)), own);
  }

  Optional<NodeView> nodeAmong(List<NodeView> nodes) {
    return identity().among(nodes);
  }

  /** What its Node has reported in this run, if that was Ready. */
  Optional<String> schematic() {
    return Optional.ofNullable(schematic);
  }

  ControlPlane asControlPlane() {
    return ControlPlane.of(machine, status(false), othersAddresses);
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
        clusterGeneration,
        talosVersion,
        controlPlaneVersion,
        kubeletVersion,
        extensions,
        available,
        pending,
        member ? standing : null);
  }

  Report addTo(Report report) {
    return report.withDetails(status(report.readiness().holds()));
  }
}
