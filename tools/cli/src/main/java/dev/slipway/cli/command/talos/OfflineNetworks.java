package dev.slipway.cli.command.talos;

import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.network.AddressPoolSpec;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.network.NetworkResolver;
import dev.slipway.model.kinds.network.NodeNetwork;
import dev.slipway.talos.config.InvalidConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The networks of Machines whose hosts are unknown. NICs keep the names that the specs give them,
 * and addresses are given as if there were no Machines but those of the input.
 */
final class OfflineNetworks implements NetworkResolver.AddressBook {
  private final ClusterSpec cluster;
  private final Map<String, AddressPoolSpec> pools = new HashMap<>();
  private final Map<String, String> holders = new HashMap<>();

  OfflineNetworks(RenderInput input, List<ValidDocument> documents) {
    this.cluster = input.spec();
    for (ValidDocument.Manifest manifest : input.machines()) {
      MachineSpec machine = (MachineSpec) manifest.spec();
      Stream.concat(
              Stream.ofNullable(machine.existing()).map(MachineSpec.Existing::address),
              Stream.ofNullable(machine.hostNetwork())
                  .flatMap(network -> network.links().stream())
                  .flatMap(link -> link.addresses().stream())
                  .map(cidr -> cidr.substring(0, cidr.indexOf('/'))))
          .forEach(
              address ->
                  holders.putIfAbsent(NetworkAddresses.canonical(address), manifest.key().name()));
    }
    for (ValidDocument document : documents) {
      if (document instanceof ValidDocument.Manifest manifest
          && manifest.spec() instanceof AddressPoolSpec pool
          && manifest.key().namespace().equals(input.cluster().key().namespace())) {
        pools.put(manifest.key().name(), pool);
      }
    }
  }

  /** Null if it has none. It throws {@link InvalidConfig}. */
  @Nullable NodeNetwork assign(String name, MachineSpec machine) {
    NetworkRequest request = machine.networkRequestIn(cluster);
    if (request.wanted() == null) {
      return null;
    }
    holders.values().removeIf(name::equals);
    NetworkResolver.Result result =
        NetworkResolver.resolveWithoutHost(request.wanted(), request.vip(), this);
    if (result instanceof NetworkResolver.Refused refused) {
      throw new InvalidConfig("hostNetwork: " + refused.obstacle().message());
    }
    NodeNetwork network = ((NetworkResolver.Resolved) result).network();
    network.ips().forEach(address -> holders.put(address, name));
    return network;
  }

  @Override
  public Optional<AddressPoolSpec> pool(String name) {
    return Optional.ofNullable(pools.get(name));
  }

  @Override
  public List<AddressPoolSpec> pools() {
    return List.copyOf(pools.values());
  }

  @Override
  public Map<String, String> own() {
    return Map.of();
  }

  @Override
  public Optional<String> holderOf(String address) {
    return Optional.ofNullable(holders.get(address));
  }

  @Override
  public boolean isEndpoint(String address) {
    return NetworkAddresses.canonical(cluster.controlPlaneEndpoint().host()).equals(address);
  }

  @Override
  public long waitingAhead(String pool) {
    return 0;
  }
}
