package dev.slipway.inventory.address;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.network.HostNetwork;
import dev.slipway.model.kinds.network.NetworkAssignment;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.network.NetworkResolver;
import dev.slipway.model.kinds.network.NodeNetwork;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives claims their addresses, and frees those that no host can answer at. It is thread-safe. */
public final class AddressAllocator {
  /**
   * What a claim has been given.
   *
   * @param annotation for its host, from which a lost or older store is made whole again
   * @param refusal why it cannot have the network that it wants
   */
  public record Allocation(
      NetworkAssignment assignment, String annotation, Optional<Obstacle> refusal) {
    /** Whether the claim's config is made for this very network. */
    public boolean isConfiguredIn(HostClaimSpec claim) {
      NetworkRequest request = claim.network();
      return refusal.isEmpty()
          && request != null
          && !claim.userDataSecret().isEmpty()
          && Objects.equals(request.configured(), assignment.network());
    }
  }

  private record Draft(
      List<AddressLease> leases, @Nullable NodeNetwork network, @Nullable Obstacle refusal) {}

  private final LeaseStore store;
  private final HostCache cache;
  private final Metal3Client metal3;

  public AddressAllocator(ManagementCluster management, HostCache cache) {
    this.store = new LeaseStore(management);
    this.cache = cache;
    this.metal3 = new Metal3Client(management);
  }

  /** Why the claim would get no addresses on this host. It writes nothing. */
  public Optional<Obstacle> refusal(
      Run<HostClaimSpec, HostClaimStatus, ?> run, NetworkRequest request, Metal3Host host) {
    return Optional.ofNullable(
        draft(run, request, host, store.read(run.key().namespace())).refusal());
  }

  /** Leases what the claim lacks, and ends what its node has given up. It must hold the host. */
  public Allocation allocate(
      Run<HostClaimSpec, HostClaimStatus, ?> run, NetworkRequest request, Metal3Host host) {
    AtomicReference<Draft> last = new AtomicReference<>();
    List<AddressLease> stored =
        store.update(
            run.key().namespace(),
            leases -> {
              Draft draft = draft(run, request, host, leases);
              last.set(draft);
              return draft.leases();
            });
    Draft draft = requireNonNull(last.get());
    List<AddressLease> own =
        stored.stream().filter(lease -> lease.isOf(run.key().name(), host.ref())).toList();
    return new Allocation(
        new NetworkAssignment(
            request.digest(), draft.network(), own.stream().map(AddressLease::address).toList()),
        AddressLease.record(own),
        Optional.ofNullable(draft.refusal()));
  }

  /** For a claim that holds no host any more. Its addresses stay taken while their host is on. */
  public void release(ResourceKey claim, String uid) {
    store.update(
        claim.namespace(),
        leases ->
            withoutEnded(
                claim.namespace(),
                leases.stream()
                    .map(lease -> lease.uid().equals(uid) ? lease.asReleased() : lease)
                    .toList()));
  }

  /** Brings a namespace's leases in line with the hosts, and returns them. */
  List<AddressLease> sweep(String namespace, Set<String> hostNamespaces) {
    return store.update(namespace, leases -> swept(namespace, hostNamespaces, leases));
  }

  private Draft draft(
      Run<HostClaimSpec, HostClaimStatus, ?> run,
      NetworkRequest request,
      Metal3Host host,
      List<AddressLease> stored) {
    String namespace = run.key().namespace();
    List<AddressLease> known = withRecorded(namespace, stored, Stream.of(host));
    Draft draft = decide(run, request, host, known);
    Set<String> leased = known.stream().map(AddressLease::address).collect(toSet());
    boolean satisfied =
        draft.refusal() == null
            && draft.leases().stream().map(AddressLease::address).allMatch(leased::contains);
    // A sweep looks at every host, so it is only for a claim that needs a new address.
    return satisfied
        ? draft
        : decide(run, request, host, swept(namespace, Set.of(host.ref().namespace()), known));
  }

  private static Draft decide(
      Run<HostClaimSpec, HostClaimStatus, ?> run,
      NetworkRequest request,
      Metal3Host host,
      List<AddressLease> leases) {
    HostNetwork wanted = request.wanted();
    NetworkResolver.Result result =
        wanted == null
            ? null
            : NetworkResolver.resolve(
                wanted,
                request.vip(),
                host.ref(),
                host.hardware().nics(),
                new NamespaceAddresses(run, host.ref(), leases));
    if (result instanceof NetworkResolver.Refused refused) {
      return new Draft(leases, null, refused.obstacle());
    }
    NodeNetwork network =
        result instanceof NetworkResolver.Resolved resolved ? resolved.network() : null;
    String claim = run.key().name();
    String uid = run.metadata().uid();
    Map<String, AddressLease> next = new HashMap<>();
    for (AddressLease lease : leases) {
      if (!lease.isOf(claim, host.ref())) {
        // A lease of this claim on another host is on one that it has given up.
        next.put(lease.address(), lease.uid().equals(uid) ? lease.asReleased() : lease);
      } else if (!request.releases().contains(lease.address())) {
        next.put(
            lease.address(),
            new AddressLease(lease.address(), lease.pool(), claim, uid, host.ref(), false));
      }
    }
    if (network != null) {
      for (NodeNetwork.StaticAddress own : network.staticAddresses()) {
        next.put(
            own.address(),
            new AddressLease(
                own.address(), requireNonNullElse(own.pool(), ""), claim, uid, host.ref(), false));
      }
    }
    return new Draft(List.copyOf(next.values()), network, null);
  }

  /** Anyone can annotate a host of their own, so only the namespaces in use are believed. */
  private List<AddressLease> swept(
      String namespace, Set<String> hostNamespaces, List<AddressLease> leases) {
    Stream<Metal3Host> hosts =
        cache
            .all()
            .filter(
                host ->
                    host.ref().namespace().equals(namespace)
                        || hostNamespaces.contains(host.ref().namespace()));
    return withoutEnded(namespace, withRecorded(namespace, leases, hosts));
  }

  private static List<AddressLease> withRecorded(
      String namespace, List<AddressLease> leases, Stream<Metal3Host> hosts) {
    Set<String> leased = new HashSet<>(leases.stream().map(AddressLease::address).toList());
    List<AddressLease> all = new ArrayList<>(leases);
    hosts
        .filter(
            host -> host.claim().filter(claim -> claim.namespace().equals(namespace)).isPresent())
        .flatMap(AddressLease::recordedOn)
        .forEach(
            lease -> {
              if (leased.add(lease.address())) {
                all.add(lease);
              }
            });
    return all;
  }

  /** The cache may lag, so the API server confirms each end. */
  private List<AddressLease> withoutEnded(String namespace, List<AddressLease> leases) {
    return leases.stream()
        .filter(
            lease ->
                !((lease.released() || lease.isOver(namespace, cache.get(lease.host())))
                    && lease.isOver(namespace, metal3.read(lease.host()))))
        .toList();
  }
}
