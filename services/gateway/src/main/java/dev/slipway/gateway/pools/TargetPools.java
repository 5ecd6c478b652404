package dev.slipway.gateway.pools;

import dev.slipway.model.Desired;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The members of a target pool, in the format of Prometheus' HTTP service discovery. */
public final class TargetPools {
  private static final String SERVING_PORT = "http";
  private static final String META = "__meta_slipway_";

  /** One member. */
  public record Group(List<String> targets, Map<String, String> labels) {}

  private TargetPools() {}

  /**
   * Lists the Machines that serve in the target pool.
   *
   * @param pools the namespace's MachinePools
   * @param port a named port; a member without it is left out. The default is "http", if it exists.
   */
  public static List<Group> of(
      String targetPool, List<Resource> machines, List<Desired> pools, @Nullable String port) {
    Map<String, MachinePoolSpec> specs = new HashMap<>();
    pools.forEach(
        pool -> specs.put(pool.metadata().name(), Kinds.MACHINE_POOL.readSpec(pool.spec())));
    return machines.stream()
        .filter(machine -> serves(machine, targetPool))
        .flatMap(machine -> group(machine, specs, port).stream())
        .toList();
  }

  private static boolean serves(Resource machine, String targetPool) {
    if (machine.metadata().deleting() || machine.status().observedGeneration() == 0) {
      return false;
    }
    MachineStatus status = Kinds.MACHINE.readDetails(machine.status());
    PoolMembership.Standing standing = status.membership();
    PoolMembership asked = Kinds.MACHINE.readSpec(machine.spec()).membership();
    // Both must agree: the spec changes first when a member leaves, the status last when it joins.
    return status.available()
        && standing != null
        && standing.targetPools().contains(targetPool)
        && asked != null
        && asked.targetPools().contains(targetPool);
  }

  private static Optional<Group> group(
      Resource machine, Map<String, MachinePoolSpec> pools, @Nullable String port) {
    String pool = machine.metadata().labels().getOrDefault(MachinePoolSpec.POOL_LABEL, "");
    Map<String, Integer> ports =
        Optional.ofNullable(pools.get(pool)).map(MachinePoolSpec::namedPorts).orElse(Map.of());
    Integer number = ports.get(port == null ? SERVING_PORT : port);
    if (port != null && number == null) {
      return Optional.empty();
    }
    MachineSpec spec = Kinds.MACHINE.readSpec(machine.spec());
    Map<String, String> labels = new TreeMap<>();
    labels.put(META + "namespace", machine.metadata().namespace());
    labels.put(META + "cluster", spec.clusterRef());
    labels.put(META + "pool", pool);
    labels.put(META + "machine", machine.metadata().name());
    labels.put(
        META + "version",
        machine.metadata().labels().getOrDefault(MachinePoolSpec.VERSION_LABEL, ""));
    Optional.ofNullable(spec.membership())
        .map(membership -> membership.nodeLabels().get(MachinePoolSpec.ZONE_LABEL))
        .ifPresent(zone -> labels.put(META + "zone", zone));
    ports.forEach(
        (name, each) -> labels.put(META + "port_" + name.replace('-', '_'), each.toString()));
    return addressOf(Kinds.MACHINE.readDetails(machine.status()))
        .map(ip -> ip.contains(":") ? "[" + ip + "]" : ip)
        .map(host -> new Group(List.of(number == null ? host : host + ":" + number), labels));
  }

  /** Prefers the Talos address, which is known to answer. */
  private static Optional<String> addressOf(MachineStatus status) {
    return Optional.ofNullable(status.talosAddress())
        .or(
            () ->
                status.addresses().stream()
                    .filter(address -> address.type().equals(Address.INTERNAL_IP))
                    .map(Address::address)
                    .findFirst());
  }
}
