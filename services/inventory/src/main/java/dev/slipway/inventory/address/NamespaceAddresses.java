package dev.slipway.inventory.address;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.AddressOrder;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.network.AddressPoolSpec;
import dev.slipway.model.kinds.network.AddressPoolStatus;
import dev.slipway.model.kinds.network.NetworkResolver;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The addresses of a namespace, as the claim that is being run sees them. */
final class NamespaceAddresses implements NetworkResolver.AddressBook {
  private static final Index<ClusterSpec, ClusterStatus> CLUSTERS_BY_NAMESPACE =
      new Index<>(Kinds.CLUSTER, cluster -> Set.of(cluster.key().namespace()));

  private static final Index<AddressPoolSpec, AddressPoolStatus> POOLS_BY_NAMESPACE =
      new Index<>(Kinds.ADDRESS_POOL, pool -> Set.of(pool.key().namespace()));

  /**
   * It finds the addresses that have no lease: those from DHCP, from patches, and of existing
   * nodes.
   */
  private static final Index<MachineSpec, MachineStatus> MACHINES_BY_ADDRESS =
      new Index<>(
          Kinds.MACHINE,
          machine ->
              Stream.concat(
                      machine.details().stream()
                          .flatMap(status -> status.addresses().stream())
                          .map(Address::address),
                      Stream.ofNullable(machine.spec().existing())
                          .map(MachineSpec.Existing::address))
                  .map(
                      address ->
                          machine.key().namespace() + "/" + NetworkAddresses.canonical(address))
                  .collect(toSet()));

  private final Run<HostClaimSpec, HostClaimStatus, ?> run;
  private final List<AddressLease> leases;
  private final Map<String, String> own = new HashMap<>();
  private final Map<String, String> holders = new HashMap<>();

  NamespaceAddresses(
      Run<HostClaimSpec, HostClaimStatus, ?> run, ObjectRef host, List<AddressLease> leases) {
    this.run = run;
    this.leases = leases;
    for (AddressLease lease : leases) {
      if (lease.isOf(run.key().name(), host)) {
        own.put(lease.address(), lease.pool());
      } else {
        holders.put(lease.address(), lease.claim());
      }
    }
  }

  static Set<String> endpoints(ResourceReader resources) {
    return resources.list(CLUSTERS_BY_NAMESPACE, resources.key().namespace()).stream()
        .map(cluster -> NetworkAddresses.canonical(cluster.spec().controlPlaneEndpoint().host()))
        .collect(toSet());
  }

  @Override
  public Optional<AddressPoolSpec> pool(String name) {
    var pool = run.find(Kinds.ADDRESS_POOL, name);
    if (own.containsValue(name)) {
      // Its status changes with each address that any claim takes.
      pool.ifPresent(found -> run.wakeOnlyFor(Kinds.ADDRESS_POOL, found, Snapshot::spec));
    }
    return pool.map(Snapshot::spec);
  }

  @Override
  public List<AddressPoolSpec> pools() {
    return run.list(POOLS_BY_NAMESPACE, run.key().namespace()).stream()
        .map(Snapshot::spec)
        .toList();
  }

  @Override
  public boolean isClosed(String pool) {
    return run.find(Kinds.ADDRESS_POOL, pool)
        .filter(found -> found.metadata().deleting())
        .isPresent();
  }

  @Override
  public Map<String, String> own() {
    return own;
  }

  @Override
  public Optional<String> holderOf(String address) {
    return Optional.ofNullable(holders.get(address))
        .or(
            () ->
                run.list(MACHINES_BY_ADDRESS, run.key().namespace() + "/" + address).stream()
                    .map(Snapshot::name)
                    .filter(machine -> !machine.equals(run.key().name()))
                    .findFirst());
  }

  @Override
  public boolean isEndpoint(String address) {
    return endpoints(run).contains(address);
  }

  @Override
  public long waitingAhead(String pool) {
    String cluster = run.spec().clusterRef();
    Map<String, MachineSpec> machines =
        run.peekInCluster(Kinds.MACHINE, cluster).stream()
            .filter(machine -> !machine.metadata().deleting())
            .collect(toMap(Snapshot::name, Snapshot::spec));
    Set<String> served =
        leases.stream()
            .filter(lease -> lease.pool().equals(pool))
            .map(AddressLease::claim)
            .collect(toSet());
    return run.find(Kinds.CLUSTER, cluster)
        .map(
            found ->
                AddressOrder.waitingAhead(run.key().name(), machines, found.spec(), pool, served))
        .orElse(0L);
  }
}
