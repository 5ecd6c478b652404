package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.controller.Proposal;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.AddressOrder;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.HostSpec;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.network.AddressPoolSpec;
import dev.slipway.model.kinds.network.AddressPoolStatus;
import dev.slipway.model.kinds.network.HostNetwork;
import dev.slipway.model.kinds.network.NetworkAssignment;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.network.NetworkResolver;
import dev.slipway.model.kinds.network.NodeNetwork;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.preview.Preview;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.MachineState;
import dev.slipway.talos.decide.NetworkSteps;
import dev.slipway.talos.node.NodeAddresses;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The network that a Machine would get, by the rules of the inventory service. A new address is
 * only expected, since another Machine may take it first.
 */
final class NetworkPreview implements NetworkResolver.AddressBook {
  private static final Index<HostSpec, HostStatus> HOSTS_BY_REF =
      new Index<>(
          Kinds.HOST,
          host -> Set.of(new ObjectRef(host.name(), host.key().namespace()).toString()));

  private static final Index<AddressPoolSpec, AddressPoolStatus> POOLS_BY_NAMESPACE =
      new Index<>(Kinds.ADDRESS_POOL, pool -> Set.of(pool.key().namespace()));

  private final Proposal<MachineSpec, MachineStatus, MachineProgress> proposal;
  private final ClusterSpec cluster;
  private final @Nullable NodeNetwork present;
  private final Map<String, String> own = new HashMap<>();
  private final Map<String, String> holders = new HashMap<>();
  private final NetworkSteps.Answer answer;

  NetworkPreview(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal, ClusterSpec cluster) {
    this.proposal = proposal;
    this.cluster = cluster;
    Optional<HostClaimStatus> claim =
        proposal.find(Kinds.HOST_CLAIM, proposal.key().name()).flatMap(Snapshot::details);
    this.present = claim.map(HostClaimStatus::network).map(NetworkAssignment::network).orElse(null);
    if (present != null) {
      present
          .staticAddresses()
          .forEach(held -> own.put(held.address(), requireNonNullElse(held.pool(), "")));
    }
    this.answer = resolve(claim.map(HostClaimStatus::hostRef));
  }

  NetworkSteps.Answer answer() {
    return answer;
  }

  /** A line for each link if the network is new or changes, or one that says why it cannot be. */
  List<Preview.Change> changes() {
    ResourceKey key = proposal.key();
    if (answer instanceof NetworkSteps.Denied denied) {
      return List.of(
          new Preview.Change(
              MachineState.itemOf(key), Preview.Impact.HELD, denied.obstacle().message(), null));
    }
    NodeNetwork network = ((NetworkSteps.Assigned) answer).network();
    if (network == null || network.equals(present)) {
      return List.of();
    }
    String links = network.links().stream().map(this::describe).collect(joining("; "));
    return List.of(
        new Preview.Change(
            ApplyRef.of("HostNetwork", "slipway.dev", key.namespace(), key.name()),
            present == null ? Preview.Impact.CREATE : Preview.Impact.UPDATE,
            links + proposal.spec().vipIn(cluster).map(vip -> "; VIP " + vip).orElse(""),
            null));
  }

  private String describe(NodeNetwork.NodeLink link) {
    if (link.addresses().isEmpty()) {
      return link.name() + (link.dhcp() ? " uses DHCP" : " has no address");
    }
    return link.addresses().stream()
        .map(
            address -> {
              String verb =
                  own.containsKey(address.address())
                      ? "keeps "
                      : address.pool() == null ? "gets " : "expects ";
              return verb
                  + address.cidr()
                  + (address.pool() == null ? "" : " from " + address.pool());
            })
        .collect(joining(" and ", link.name() + " ", ""));
  }

  private NetworkSteps.Answer resolve(Optional<ObjectRef> claimed) {
    NetworkRequest question = proposal.spec().networkRequestIn(cluster);
    HostNetwork wanted = question.wanted();
    if (wanted == null) {
      return NetworkSteps.NO_NETWORK;
    }
    String name = proposal.key().name();
    for (var other : proposal.inCluster(Kinds.MACHINE, proposal.spec().clusterRef())) {
      other
          .details()
          .map(NodeAddresses::of)
          .orElse(List.of())
          .forEach(address -> holders.put(address, other.name()));
    }
    wanted.pools().forEach(pool -> holders.putAll(holdersOf(pool)));
    holders.values().removeIf(name::equals);
    // A host that it only names may be another team's, and then is not for it to read.
    Optional<Snapshot<HostSpec, HostStatus>> host =
        claimed
            .or(
                () ->
                    Optional.ofNullable(proposal.spec().bareMetalHostRef())
                        .filter(named -> named.namespace().equals(proposal.key().namespace())))
            .flatMap(ref -> proposal.list(HOSTS_BY_REF, ref.toString()).stream().findFirst())
            .filter(
                found -> found.details().filter(status -> !status.nics().isEmpty()).isPresent());
    NetworkResolver.Result result =
        host.map(
                found ->
                    NetworkResolver.resolve(
                        wanted,
                        question.vip(),
                        new ObjectRef(found.name(), found.resource().metadata().namespace()),
                        found.details().orElseThrow().nics(),
                        this))
            .orElseGet(() -> NetworkResolver.resolveWithoutHost(wanted, question.vip(), this));
    return result instanceof NetworkResolver.Resolved resolved
        ? new NetworkSteps.Assigned(resolved.network())
        : new NetworkSteps.Denied(((NetworkResolver.Refused) result).obstacle());
  }

  private Map<String, String> holdersOf(String pool) {
    return proposal
        .find(Kinds.ADDRESS_POOL, pool)
        .flatMap(Snapshot::details)
        .map(AddressPoolStatus::holders)
        .orElse(Map.of());
  }

  @Override
  public Optional<AddressPoolSpec> pool(String name) {
    return proposal.find(Kinds.ADDRESS_POOL, name).map(Snapshot::spec);
  }

  @Override
  public List<AddressPoolSpec> pools() {
    return proposal.list(POOLS_BY_NAMESPACE, proposal.key().namespace()).stream()
        .map(Snapshot::spec)
        .toList();
  }

  @Override
  public Map<String, String> own() {
    return own;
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
    Map<String, MachineSpec> machines =
        proposal.inCluster(Kinds.MACHINE, proposal.spec().clusterRef()).stream()
            .filter(machine -> !machine.metadata().deleting())
            .collect(toMap(Snapshot::name, Snapshot::spec));
    return AddressOrder.waitingAhead(
        proposal.key().name(), machines, cluster, pool, Set.copyOf(holdersOf(pool).values()));
  }
}
