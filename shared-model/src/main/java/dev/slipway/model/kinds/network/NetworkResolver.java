package dev.slipway.model.kinds.network;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides the NICs and addresses of one node. It reserves nothing. */
public final class NetworkResolver {
  /** What is known of the addresses in the Machine's namespace. All are in canonical form. */
  public interface AddressBook {
    Optional<AddressPoolSpec> pool(String name);

    List<AddressPoolSpec> pools();

    /** Whether the pool gives out no more addresses, because it is being deleted. */
    default boolean isClosed(String pool) {
      return false;
    }

    /** The addresses that this Machine holds, each with its pool's name or an empty text. */
    Map<String, String> own();

    /** The other Machine that has the address. */
    Optional<String> holderOf(String address);

    /** Whether a Cluster's API answers there. */
    boolean isEndpoint(String address);

    /** How many of the pool's free addresses are left for Machines that come before this one. */
    long waitingAhead(String pool);
  }

  /** A network, or why the Machine cannot have it. */
  public sealed interface Result {}

  public record Resolved(NodeNetwork network) implements Result {}

  public record Refused(Obstacle obstacle) implements Result {}

  private final AddressBook book;
  private final Set<String> chosen = new HashSet<>();
  private final Set<String> resolvers = new HashSet<>();
  private final List<Obstacle> obstacles = new ArrayList<>();

  private NetworkResolver(AddressBook book) {
    this.book = book;
  }

  public static Result resolve(
      HostNetwork wanted, @Nullable String vip, ObjectRef host, List<Nic> nics, AddressBook book) {
    Optional<String> misfit = wanted.misfit(nics);
    return misfit.isPresent()
        ? new Refused(
            NetworkReason.NIC_NOT_FOUND.because(
                "Host " + host.name() + " " + misfit.get(), host.name(), host.namespace()))
        : new NetworkResolver(book).network(wanted, vip, link -> link.macsOn(nics).orElseThrow());
  }

  /** For a host that is not known yet. The NICs stay as the spec spells them. */
  public static Result resolveWithoutHost(
      HostNetwork wanted, @Nullable String vip, AddressBook book) {
    return new NetworkResolver(book)
        .network(
            wanted,
            vip,
            link ->
                link.nics().isEmpty()
                    ? List.of("eth0")
                    : link.nics().stream()
                        .map(nic -> Nic.isMac(nic) ? nic.toLowerCase(Locale.ROOT) : nic)
                        .toList());
  }

  private Result network(
      HostNetwork wanted, @Nullable String vip, Function<HostNetwork.Link, List<String>> nicsOf) {
    // First, so that no pool gives this Machine an address that its own network names.
    wanted.nameservers().stream().map(NetworkAddresses::canonical).forEach(resolvers::add);
    Map<String, List<NodeNetwork.StaticAddress>> addresses = new HashMap<>();
    wanted.links().forEach(link -> addresses.put(link.name(), new ArrayList<>(fixed(link))));
    List<NodeNetwork.NodeLink> links = new ArrayList<>();
    for (HostNetwork.Link link : wanted.links()) {
      List<NodeNetwork.StaticAddress> own = requireNonNull(addresses.get(link.name()));
      link.addressPoolRefs().forEach(pool -> fromPool(pool).ifPresent(own::add));
      links.add(
          new NodeNetwork.NodeLink(
              link.name(),
              nicsOf.apply(link),
              link.bond(),
              link.vlan(),
              link.mtu(),
              link.dhcp(),
              List.copyOf(own)));
    }
    if (vip != null) {
      checkVip(NetworkAddresses.canonical(vip), links.get(0));
    }
    Stream<String> ofPools =
        wanted.pools().stream()
            .flatMap(name -> book.pool(name).stream())
            .flatMap(pool -> pool.nameservers().stream());
    List<String> nameservers =
        Stream.concat(wanted.nameservers().stream(), ofPools)
            .map(NetworkAddresses::canonical)
            .distinct()
            .toList();
    return obstacles.isEmpty()
        ? new Resolved(new NodeNetwork(List.copyOf(links), nameservers))
        : new Refused(obstacles.get(0));
  }

  private List<NodeNetwork.StaticAddress> fixed(HostNetwork.Link link) {
    List<NodeNetwork.StaticAddress> addresses = new ArrayList<>();
    for (String cidr : link.addresses()) {
      String address = NetworkAddresses.canonical(IpRange.addressOf(cidr));
      if (!book.own().containsKey(address)) {
        book.holderOf(address).ifPresent(holder -> inUse("The address " + address, holder));
        if (book.pools().stream().anyMatch(pool -> pool.isGateway(address))) {
          obstacles.add(
              NetworkReason.ADDRESS_IN_USE.because(
                  "The address " + address + " is the gateway of an AddressPool"));
        }
      }
      chosen.add(address);
      String gateway =
          Stream.concat(Stream.ofNullable(link.gateway()), Stream.ofNullable(link.gateway6()))
              .filter(router -> HostNetwork.reaches(cidr, router))
              .map(NetworkAddresses::canonical)
              .findFirst()
              .orElse(null);
      addresses.add(new NodeNetwork.StaticAddress(address, IpRange.prefixOf(cidr), gateway, null));
    }
    return addresses;
  }

  private Optional<NodeNetwork.StaticAddress> fromPool(String name) {
    AddressPoolSpec pool = book.pool(name).orElse(null);
    if (pool == null) {
      obstacles.add(
          NetworkReason.ADDRESS_POOL_NOT_FOUND.because("There is no AddressPool named " + name));
      return Optional.empty();
    }
    Optional<String> address = kept(name, pool).or(() -> fresh(name, pool));
    address.ifPresent(chosen::add);
    String gateway = pool.gateway() == null ? null : NetworkAddresses.canonical(pool.gateway());
    return address.map(found -> new NodeNetwork.StaticAddress(found, pool.prefix(), gateway, name));
  }

  /** The address that it has from this pool, or else any of its own that the pool offers. */
  private Optional<String> kept(String name, AddressPoolSpec pool) {
    List<String> own =
        book.own().keySet().stream().filter(address -> !chosen.contains(address)).sorted().toList();
    Optional<String> given =
        own.stream().filter(address -> name.equals(book.own().get(address))).findFirst();
    if (given.isPresent() && !pool.offers(given.get())) {
      obstacles.add(
          NetworkReason.ADDRESS_OUTSIDE_POOL.because(
              "AddressPool " + name + " no longer has its address " + given.get(), name));
    }
    return given.or(() -> own.stream().filter(pool::offers).findFirst());
  }

  private Optional<String> fresh(String name, AddressPoolSpec pool) {
    if (book.isClosed(name)) {
      obstacles.add(
          NetworkReason.ADDRESS_POOL_NOT_FOUND.because(
              "AddressPool " + name + " is being deleted"));
      return Optional.empty();
    }
    Set<String> services =
        book.pools().stream().flatMap(AddressPoolSpec::services).collect(toSet());
    Optional<String> free =
        pool.pick(
            address ->
                chosen.contains(address)
                    || services.contains(address)
                    || resolvers.contains(address)
                    || book.holderOf(address).isPresent()
                    || book.isEndpoint(address),
            book.waitingAhead(name));
    if (free.isEmpty()) {
      obstacles.add(
          NetworkReason.ADDRESS_POOL_EXHAUSTED.because(
              "AddressPool " + name + " has no free address", name));
    }
    return free;
  }

  private void checkVip(String vip, NodeNetwork.NodeLink first) {
    if (chosen.contains(vip)) {
      obstacles.add(
          NetworkReason.ADDRESS_IN_USE.because(
              "The VIP " + vip + " is also this Machine's own address"));
    }
    if (first.addresses().stream().anyMatch(own -> vip.equals(own.gateway()))) {
      obstacles.add(
          NetworkReason.ADDRESS_IN_USE.because(
              "The VIP " + vip + " is the gateway of link " + first.name()));
    }
    book.holderOf(vip).ifPresent(holder -> inUse("The VIP " + vip, holder));
    if (!first.dhcp() && first.addresses().stream().noneMatch(own -> own.sharesSubnetWith(vip))) {
      obstacles.add(
          NetworkReason.VIP_OUTSIDE_SUBNET.because(
              "The VIP " + vip + " is in no subnet of link " + first.name()));
    }
  }

  private void inUse(String what, String holder) {
    obstacles.add(NetworkReason.ADDRESS_IN_USE.because(what + " is held by Machine " + holder));
  }
}
