package dev.slipway.model.kinds.cluster;

import java.util.Map;
import java.util.Set;

/**
 * A cluster's Machines get a pool's addresses in the order of their names, and pool members after
 * them, whichever finds its host first. That lets a diff tell the addresses beforehand.
 */
public final class AddressOrder {
  private AddressOrder() {}

  /**
   * How many Machines before this one have yet to get an address of the pool.
   *
   * @param machines those of the cluster, by name
   * @param holders those that have one
   */
  public static long waitingAhead(
      String machine,
      Map<String, MachineSpec> machines,
      ClusterSpec cluster,
      String pool,
      Set<String> holders) {
    MachineSpec own = machines.get(machine);
    boolean member = own == null || own.membership() != null;
    return machines.entrySet().stream()
        .filter(other -> other.getValue().membership() == null && !holders.contains(other.getKey()))
        .filter(other -> member || other.getKey().compareTo(machine) < 0)
        .flatMap(other -> other.getValue().hostNetworkIn(cluster).stream())
        .filter(network -> network.pools().contains(pool))
        .count();
  }
}
