package dev.slipway.inventory.address;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Kind;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.network.AddressPoolSpec;
import dev.slipway.model.kinds.network.AddressPoolStatus;
import dev.slipway.model.kinds.network.NetworkAssignment;
import dev.slipway.model.kinds.network.NetworkReason;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.preview.Preview;
import jakarta.inject.Singleton;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Counts an AddressPool's holders, and keeps a deleted one until it has none. */
@Singleton
public class AddressPoolController implements Controller<AddressPoolSpec, AddressPoolStatus, Void> {
  private static final Duration RESYNC = Duration.ofMinutes(1);
  private static final Duration WHILE_A_HOST_POWERS_OFF = Duration.ofSeconds(3);
  private static final int SHOWN = 5;

  private static final Index<HostClaimSpec, HostClaimStatus> NETWORKED_CLAIMS =
      new Index<>(
          Kinds.HOST_CLAIM,
          claim -> claim.spec().network() == null ? Set.of() : Set.of(claim.key().namespace()));

  private final HostCache cache;
  private final AddressAllocator addresses;

  public AddressPoolController(ManagementCluster management, HostCache cache) {
    this.cache = cache;
    this.addresses = new AddressAllocator(management, cache);
  }

  @Override
  public String service() {
    return "inventory";
  }

  @Override
  public Kind<AddressPoolSpec, AddressPoolStatus> kind() {
    return Kinds.ADDRESS_POOL;
  }

  @Override
  public Class<Void> progressType() {
    return Void.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.HOST_CLAIM, Kinds.CLUSTER);
  }

  @Override
  public Report reconcile(Run<AddressPoolSpec, AddressPoolStatus, Void> run) {
    return withLeases(
        run,
        (given, status) ->
            given.stream()
                .filter(lease -> !run.spec().offers(lease.address()))
                .findFirst()
                .map(
                    lease ->
                        Report.waiting(
                            "Blocked",
                            NetworkReason.ADDRESS_OUTSIDE_POOL.because(
                                "Machine "
                                    + lease.claim()
                                    + " holds "
                                    + lease.address()
                                    + ", which the pool no longer has",
                                run.key().name())))
                .orElseGet(
                    () ->
                        Report.ready(
                            status.free() == 0 ? "Exhausted" : "Available",
                            "Addresses: " + status.used() + " used, " + status.free() + " free")));
  }

  @Override
  public Report cleanUp(Run<AddressPoolSpec, AddressPoolStatus, Void> run) {
    return withLeases(
        run,
        (given, status) ->
            given.isEmpty()
                ? Report.deleted()
                : Report.waiting(
                    Status.DELETING,
                    NetworkReason.ADDRESS_POOL_IN_USE.because(
                        "Its addresses are still held for "
                            + Excerpts.list(
                                given.stream().map(AddressLease::claim).toList(), SHOWN))));
  }

  /** A holder's routes and DNS servers follow its pool. */
  @Override
  public List<Preview.Change> preview(Proposal<AddressPoolSpec, AddressPoolStatus, Void> proposal) {
    AddressPoolSpec next = proposal.spec();
    boolean changesNodes =
        proposal
            .stored()
            .map(Snapshot::spec)
            .filter(
                now ->
                    !new AddressPoolSpec(
                            now.subnet(), next.ranges(), now.gateway(), now.nameservers())
                        .equals(next))
            .isPresent();
    String namespace = proposal.key().namespace();
    return proposal.list(NETWORKED_CLAIMS, namespace).stream()
        .filter(unused -> changesNodes)
        .flatMap(
            claim ->
                claim
                    .details()
                    .map(HostClaimStatus::network)
                    .map(NetworkAssignment::network)
                    .stream()
                    .flatMap(network -> network.staticAddresses().stream())
                    .filter(own -> proposal.key().name().equals(own.pool()))
                    .map(
                        own ->
                            new Preview.Change(
                                ApplyRef.of(
                                    Kinds.MACHINE.name(), "slipway.dev", namespace, claim.name()),
                                Preview.Impact.UPDATE,
                                "it keeps "
                                    + own.address()
                                    + ", and takes the pool's new settings; no reboot",
                                null)))
        .toList();
  }

  /** {@code report} gets the leases that this pool has given. */
  private Report withLeases(
      Run<AddressPoolSpec, AddressPoolStatus, Void> run,
      BiFunction<List<AddressLease>, AddressPoolStatus, Report> report) {
    Optional<Obstacle> outage = cache.outage();
    if (outage.isPresent()) {
      return Report.retrying(
          run.metadata().deleting() ? Status.DELETING : Status.PENDING, outage.get());
    }
    String namespace = run.key().namespace();
    Set<String> hostNamespaces =
        run.list(NETWORKED_CLAIMS, namespace).stream()
            .flatMap(claim -> claim.details().map(HostClaimStatus::hostRef).stream())
            .map(ObjectRef::namespace)
            .collect(toSet());
    List<AddressLease> leases = addresses.sweep(namespace, hostNamespaces);
    List<AddressLease> given =
        leases.stream().filter(lease -> lease.pool().equals(run.key().name())).toList();
    AddressPoolStatus status = count(run, leases);
    return report
        .apply(given, status)
        .withDetails(status)
        .recheckAfter(
            leases.stream().anyMatch(AddressLease::released) ? WHILE_A_HOST_POWERS_OFF : RESYNC);
  }

  private static AddressPoolStatus count(
      Run<AddressPoolSpec, AddressPoolStatus, Void> run, List<AddressLease> leases) {
    AddressPoolSpec pool = run.spec();
    Map<String, String> holders = new TreeMap<>();
    leases.stream()
        .filter(lease -> lease.pool().equals(run.key().name()) || pool.offers(lease.address()))
        .forEach(lease -> holders.put(lease.address(), lease.claim()));
    long taken =
        Stream.of(
                holders.keySet().stream(),
                NamespaceAddresses.endpoints(run).stream(),
                pool.services())
            .flatMap(addresses -> addresses)
            .distinct()
            .filter(pool::offers)
            .count();
    BigInteger free = pool.size().subtract(BigInteger.valueOf(taken));
    return new AddressPoolStatus(
        holders.size(), free.min(BigInteger.valueOf(Integer.MAX_VALUE)).intValue(), holders);
  }
}
