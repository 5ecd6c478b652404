package dev.slipway.inventory.claim;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tells the hosts that a selector must skip: those that a Machine names, and those with a disk that
 * a pool names for a member. That member may not exist yet, and another claim would erase the disk.
 */
record ReservedHosts(ResourceReader resources) implements Predicate<Metal3Host> {
  private static final Index<MachineSpec, MachineStatus> MACHINES_BY_HOST =
      new Index<>(Kinds.MACHINE, machine -> hostOf(machine.spec()));
  private static final Index<MachineSpec, MachineStatus> EXISTING_BY_ADDRESS =
      new Index<>(Kinds.MACHINE, machine -> addressOf(machine.spec()));
  private static final Index<MachinePoolSpec, MachinePoolStatus> POOLS_BY_DISK =
      new Index<>(Kinds.MACHINE_POOL, pool -> disksOf(pool.spec()));

  /** A Machine or pool can reserve only a host that is open to its namespace. */
  @Override
  public boolean test(Metal3Host host) {
    Stream<ResourceKey> machines =
        resources.list(MACHINES_BY_HOST, host.ref().toString()).stream().map(Snapshot::key);
    Stream<ResourceKey> pools =
        host.hardware().disks().stream()
            .flatMap(disk -> Stream.of(disk.wwn(), disk.serialNumber()).filter(Objects::nonNull))
            .flatMap(id -> resources.list(POOLS_BY_DISK, id.toLowerCase(Locale.ROOT)).stream())
            .map(Snapshot::key);
    return Stream.concat(machines, pools).anyMatch(holder -> host.isOpenTo(holder.namespace()))
        || existingOn(host).isPresent();
  }

  /**
   * The existing Machine whose node has this host's address. Metal3 may know nothing of that node.
   */
  Optional<ResourceKey> existingOn(Metal3Host host) {
    return host.hardware().addresses().stream()
        .flatMap(
            found ->
                resources
                    .list(EXISTING_BY_ADDRESS, NetworkAddresses.canonical(found.address()))
                    .stream())
        .map(Snapshot::key)
        .filter(holder -> host.isOpenTo(holder.namespace()))
        .findFirst();
  }

  private static Set<String> addressOf(MachineSpec machine) {
    return Stream.ofNullable(machine.existing())
        .map(node -> NetworkAddresses.canonical(node.address()))
        .collect(toSet());
  }

  private static Set<String> hostOf(MachineSpec machine) {
    return Stream.ofNullable(machine.bareMetalHostRef()).map(ObjectRef::toString).collect(toSet());
  }

  private static Set<String> disksOf(MachinePoolSpec pool) {
    return pool.statefulConfig().values().stream()
        .flatMap(config -> config.preservedState().disks().values().stream())
        .map(disk -> disk.source().toLowerCase(Locale.ROOT))
        .collect(toSet());
  }
}
