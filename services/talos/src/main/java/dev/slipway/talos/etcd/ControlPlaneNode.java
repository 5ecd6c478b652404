package dev.slipway.talos.etcd;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.node.NodeAddresses;
import java.net.URI;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A control plane Machine, with what its etcd member is known by.
 *
 * @param addresses those that no other Machine has
 */
public record ControlPlaneNode(
    String machine, String hostname, List<String> addresses, boolean hasHost) {
  public static ControlPlaneNode of(
      String machine, MachineStatus status, Set<String> othersAddresses) {
    // Talos cuts a hostname at its first dot.
    return new ControlPlaneNode(
        machine,
        requireNonNullElse(status.nodeName(), machine).split("\\.", -1)[0],
        NodeAddresses.own(status, othersAddresses),
        !NodeAddresses.of(status).isEmpty());
  }

  public static List<ControlPlaneNode> allOf(ResourceReader resources, String cluster) {
    return among(resources.inCluster(Kinds.MACHINE, cluster));
  }

  static List<ControlPlaneNode> among(List<Snapshot<MachineSpec, MachineStatus>> machines) {
    return machines.stream()
        .filter(machine -> machine.spec().role() == MachineSpec.Role.CONTROLPLANE)
        .map(
            machine ->
                of(
                    machine.name(),
                    machine.details().orElse(MachineStatus.NONE),
                    NodeAddresses.ofOthers(machine.name(), machines)))
        .toList();
  }

  /**
   * By its peer address or, where etcd has a network of its own, by its name. A member with no name
   * has never started, and is nobody's.
   */
  Optional<EtcdMember> memberAmong(List<EtcdMember> members) {
    List<EtcdMember> named =
        members.stream().filter(member -> !member.hostname().isEmpty()).toList();
    return named.stream()
        .filter(member -> member.peerUrls().stream().anyMatch(this::isAt))
        .max(Comparator.comparing(member -> member.hostname().equals(hostname)))
        .or(
            () ->
                named.stream()
                    .filter(member -> hasHost && member.hostname().equals(hostname))
                    .findFirst());
  }

  private boolean isAt(String peerUrl) {
    String host = requireNonNullElse(URI.create(peerUrl).getHost(), "");
    return addresses.contains(NetworkAddresses.canonical(host));
  }
}
