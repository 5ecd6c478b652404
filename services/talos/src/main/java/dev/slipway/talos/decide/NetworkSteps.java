package dev.slipway.talos.decide;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.network.NetworkAssignment;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.network.NodeNetwork;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.status.MachineReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what a Machine asks of its HostClaim's network, and reads the answer. */
public final class NetworkSteps {
  /** What is known of the network that the specs ask for. */
  public sealed interface Answer {}

  /** The network is null where the specs describe none. */
  public record Assigned(@Nullable NodeNetwork network) implements Answer {}

  public record Awaited() implements Answer {}

  public record Denied(Obstacle obstacle) implements Answer {}

  public static final Answer NO_NETWORK = new Assigned(null);

  private NetworkSteps() {}

  public static Answer answer(
      NetworkRequest question, Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim) {
    if (question.wanted() == null) {
      return NO_NETWORK;
    }
    NetworkAssignment given =
        assignment(claim).filter(found -> found.request().equals(question.digest())).orElse(null);
    if (given == null) {
      return new Awaited();
    }
    if (given.network() != null) {
      return new Assigned(given.network());
    }
    return claim
        .filter(Snapshot::observed)
        .<Answer>map(own -> new Denied(Obstacle.of(own.readyCondition())))
        .orElse(new Awaited());
  }

  /**
   * The claim's request; null for a Machine that wants no network and holds no address.
   *
   * @param written the host has its image. Until then, only a config that is stored may be vouched
   *     for.
   * @param nodeHas the addresses of the node, if it is at rest and they are known. It is asked only
   *     while there are addresses to give up.
   */
  public static @Nullable NetworkRequest request(
      NetworkRequest question,
      Answer answer,
      Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim,
      boolean written,
      Supplier<Optional<List<String>>> nodeHas) {
    Optional<NetworkRequest> last = claim.map(own -> own.spec().network());
    if (!(answer instanceof Assigned assigned)) {
      return question.with(
          last.filter(unused -> written).map(NetworkRequest::configured).orElse(null), List.of());
    }
    NodeNetwork network = assigned.network();
    Optional<NetworkAssignment> given = assignment(claim);
    List<String> spare = new ArrayList<>(given.map(NetworkAssignment::held).orElse(List.of()));
    if (network != null) {
      spare.removeAll(network.ips());
    } else if (last.isEmpty()
        || (spare.isEmpty()
            && given.filter(found -> found.request().equals(question.digest())).isPresent())) {
      return null;
    }
    List<String> releases =
        written && !spare.isEmpty()
            ? nodeHas
                .get()
                .map(inUse -> spare.stream().filter(address -> !inUse.contains(address)).toList())
                .orElse(List.of())
            : List.of();
    return question.with(network, releases);
  }

  /**
   * Why a control plane cannot take a config, if it loses the address that its etcd listens on.
   * etcd would stay down until a reboot, and a node that is not well is not rebooted.
   */
  public static Optional<Obstacle> objectionToMove(NodeConfig running, NodeConfig next) {
    return running.etcdAddresses().stream()
        .filter(address -> !next.addresses().contains(address))
        .findFirst()
        .map(
            address ->
                MachineReason.CHANGE_NOT_SUPPORTED.because(
                    "A control plane cannot give up "
                        + address
                        + ", since its etcd listens only there"));
  }

  /**
   * Puts the node's static addresses first. Once it runs without DHCP, those from inspection go,
   * since another host may get them.
   */
  public static MachineStatus withAddresses(
      MachineStatus status, NodeNetwork network, NodeConfig running) {
    List<String> configured = running.addresses();
    if (!configured.containsAll(network.ips())) {
      return status;
    }
    boolean leased = network.usesDhcp() || running.usesDhcp();
    Stream<Address> rest =
        status.addresses().stream()
            .filter(
                other ->
                    leased
                        || !other.type().equals(Address.INTERNAL_IP)
                        || configured.contains(other.address()));
    Stream<Address> own = network.ips().stream().map(ip -> new Address(Address.INTERNAL_IP, ip));
    return status.withAddresses(Stream.concat(own, rest).distinct().toList());
  }

  private static Optional<NetworkAssignment> assignment(
      Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim) {
    return claim.flatMap(Snapshot::details).map(HostClaimStatus::network);
  }
}
