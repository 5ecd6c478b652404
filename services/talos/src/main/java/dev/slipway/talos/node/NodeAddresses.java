package dev.slipway.talos.node;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.Address;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The IP addresses by which a host, its Node and its etcd member are matched. */
public final class NodeAddresses {
  private NodeAddresses() {}

  /** A Machine's IP addresses, without those that are also another's. */
  public static List<String> own(MachineStatus machine, Set<String> ofOthers) {
    return of(machine).stream().filter(address -> !ofOthers.contains(address)).toList();
  }

  /** A Machine's IP addresses, the one that has answered first. */
  public static List<String> of(MachineStatus machine) {
    return Stream.concat(
            Stream.ofNullable(machine.talosAddress()),
            machine.addresses().stream()
                .filter(address -> address.type().equals(Address.INTERNAL_IP))
                .map(Address::address))
        .map(NetworkAddresses::canonical)
        .distinct()
        .toList();
  }

  /**
   * The addresses of the cluster's other provisioned Machines. An answer there proves only that
   * some node of the cluster listens: a dead host's lease may have gone to another.
   */
  public static Set<String> ofOthers(
      String machine, List<Snapshot<MachineSpec, MachineStatus>> cluster) {
    return cluster.stream()
        .filter(other -> !other.name().equals(machine))
        .flatMap(other -> other.details().filter(MachineStatus::infrastructureReady).stream())
        .flatMap(status -> of(status).stream())
        .collect(toSet());
  }
}
