package dev.slipway.model.kinds.network;

import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.Spec;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Static addresses for the Machines of its namespace. Each address has one holder.
 *
 * @param subnet IPv4 or IPv6, such as {@code 192.0.2.0/24}
 * @param ranges the addresses to give out, each as {@code FIRST-LAST} or one address; left out, the
 *     whole subnet. Gateways, nameservers and the Clusters' endpoints are never given out.
 * @param gateway the default route of the nodes
 * @param nameservers the DNS servers of the nodes
 */
public record AddressPoolSpec(
    String subnet, List<String> ranges, @Nullable String gateway, List<String> nameservers)
    implements Spec {
  private static final int MAX_RANGES = 64;

  @Override
  public void check(Field spec) {
    Formats.cidr(subnet, spec.at("subnet"));
    HostNetwork.checkNameservers(nameservers, spec.at("nameservers"));
    if (!Formats.isCidr(subnet)) {
      return;
    }
    IpRange whole = IpRange.ofSubnet(subnet);
    whole.checkForNodes(spec.at("subnet"));
    spec.at("subnet")
        .require(
            whole.firstAddress().equals(NetworkAddresses.canonical(IpRange.addressOf(subnet))),
            "must be the subnet's own address: " + whole.firstAddress() + "/" + prefix());
    if (gateway != null) {
      HostNetwork.checkGateway(gateway, List.of(subnet), spec.at("gateway"));
    }
    if (ranges.size() > MAX_RANGES) {
      spec.at("ranges").reject("must have at most " + MAX_RANGES + " entries");
      return;
    }
    List<IpRange> earlier = new ArrayList<>();
    spec.at("ranges").each(ranges, (range, field) -> checkRange(range, earlier, field));
  }

  private void checkRange(String text, List<IpRange> earlier, Field field) {
    List<String> ends = List.of(text.split("-", -1));
    if (ends.size() > 2
        || !ends.stream()
            .allMatch(
                end -> Formats.isAddress(end) && IpRange.isIpv6(end) == IpRange.isIpv6(text))) {
      field.reject("must be one address, or two as in 192.0.2.20-192.0.2.199");
      return;
    }
    IpRange range = IpRange.of(text);
    field.require(range.size().signum() > 0, "must not end before it begins");
    field.require(
        IpRange.ofHosts(subnet).contains(range), "must lie among the host addresses of " + subnet);
    field.require(earlier.stream().noneMatch(range::overlaps), "overlaps an earlier range");
    earlier.add(range);
  }

  @Override
  public Optional<String> cluster(String resourceName) {
    return Optional.empty();
  }

  /** Whether the text is an address that it gives out. */
  public boolean offers(String address) {
    return Formats.isAddress(address)
        && !isGateway(NetworkAddresses.canonical(address))
        && spans().stream().anyMatch(range -> range.contains(address));
  }

  /** The addresses of its gateway and nameservers, which no pool gives to a node. */
  public Stream<String> services() {
    return Stream.concat(Stream.ofNullable(gateway), nameservers.stream())
        .map(NetworkAddresses::canonical);
  }

  /** How many addresses it gives out. */
  public BigInteger size() {
    boolean withGateway =
        gateway != null && spans().stream().anyMatch(range -> range.contains(gateway));
    return spans().stream()
        .map(IpRange::size)
        .reduce(BigInteger.valueOf(withGateway ? -1 : 0), BigInteger::add);
  }

  /** The free address that follows so many other free ones, or else the last free one. */
  Optional<String> pick(Predicate<String> taken, long skipped) {
    String found = null;
    long seen = 0;
    for (IpRange range : spans()) {
      for (Iterator<String> all = range.addresses().iterator();
          all.hasNext() && seen <= skipped; ) {
        String address = all.next();
        if (!isGateway(address) && !taken.test(address)) {
          found = address;
          seen++;
        }
      }
    }
    return Optional.ofNullable(found);
  }

  int prefix() {
    return IpRange.prefixOf(subnet);
  }

  boolean isGateway(String canonical) {
    return gateway != null && NetworkAddresses.canonical(gateway).equals(canonical);
  }

  private List<IpRange> spans() {
    return ranges.isEmpty()
        ? List.of(IpRange.ofHosts(subnet))
        : ranges.stream().map(IpRange::of).toList();
  }
}
