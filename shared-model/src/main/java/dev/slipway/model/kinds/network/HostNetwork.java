package dev.slipway.model.kinds.network;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.NetworkAddresses;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's network, in force from its first boot. A NIC that no link uses gets no address.
 *
 * @param links the first carries the node's own address, and a control plane's VIP
 * @param nameservers DNS servers, ahead of those of the links' AddressPools
 */
public record HostNetwork(List<Link> links, List<String> nameservers) {
  /** Where a VIP goes if no network is given. */
  public static final HostNetwork DHCP_ON_BOOT_NIC =
      new HostNetwork(
          List.of(
              new Link(
                  "boot", List.of(), null, null, null, List.of(), true, List.of(), null, null)),
          List.of());

  private static final int MAX_LINKS = 16;
  private static final int MAX_PER_LINK = 8;
  private static final Pattern NIC_NAME = Pattern.compile("[A-Za-z0-9][-A-Za-z0-9_.]{0,62}");

  /**
   * One NIC or bond, or one VLAN on it. Several links may share the same NICs.
   *
   * @param name what messages and diffs call it
   * @param nics names from inspection, or MAC addresses; left out, the NIC that the host boots from
   * @param bond required for more than one NIC
   * @param vlan the VLAN's id; left out, the link is untagged
   * @param mtu the largest packet, in bytes; left out, 1500
   * @param addressPoolRefs the AddressPools that each give it one address
   * @param dhcp takes an IPv4 address from DHCP instead
   * @param addresses on a Machine, fixed addresses instead, such as {@code 192.0.2.21/24}
   * @param gateway the default route for {@code addresses}
   * @param gateway6 the IPv6 default route, where {@code gateway} is the IPv4 one
   */
  public record Link(
      String name,
      List<String> nics,
      @Nullable Bond bond,
      @Nullable Integer vlan,
      @Nullable Integer mtu,
      List<String> addressPoolRefs,
      @Default("false") boolean dhcp,
      List<String> addresses,
      @Nullable String gateway,
      @Nullable String gateway6) {
    /** Its NICs' MAC addresses. Empty if the host lacks one. */
    Optional<List<String>> macsOn(List<Nic> present) {
      List<String> macs =
          nics.isEmpty()
              ? present.stream().filter(Nic::boot).limit(1).map(Nic::mac).toList()
              : nics.stream()
                  .flatMap(given -> present.stream().filter(nic -> nic.answersTo(given)).limit(1))
                  .map(Nic::mac)
                  .distinct()
                  .toList();
      return Optional.of(macs).filter(found -> found.size() == Math.max(1, nics.size()));
    }

    private long addressSources() {
      return Stream.of(dhcp, !addressPoolRefs.isEmpty(), !addresses.isEmpty())
          .filter(given -> given)
          .count();
    }

    private void check(boolean ofOneMachine, Field link) {
      Formats.name(name, link.at("name"));
      link.at("vlan").within(vlan, 1, 4094);
      link.at("mtu").within(mtu, 1280, 65535);
      link.require(addressSources() <= 1, "takes only one of addressPoolRefs, dhcp and addresses");
      if (Stream.of(nics, addressPoolRefs, addresses)
          .anyMatch(list -> list.size() > MAX_PER_LINK)) {
        link.reject("must have at most " + MAX_PER_LINK + " NICs, pools or addresses");
        return;
      }
      checkNics(link);
      link.at("addressPoolRefs").each(addressPoolRefs, Formats::name);
      link.at("addresses")
          .require(
              ofOneMachine || addresses.isEmpty(),
              "would give every node the same; use addressPoolRefs, or set it on a Machine");
      link.at("addresses").each(addresses, Link::checkAddress);
      if (gateway != null) {
        checkGateway(gateway, addresses, link.at("gateway"));
      }
      if (gateway6 != null) {
        checkGateway(gateway6, addresses, link.at("gateway6"));
        link.at("gateway6")
            .require(
                IpRange.isIpv6(gateway6) && (gateway == null || !IpRange.isIpv6(gateway)),
                "must be the link's only IPv6 gateway");
      }
    }

    private void checkNics(Field link) {
      link.at("nics")
          .each(
              nics,
              (nic, field) ->
                  field.require(
                      Nic.isMac(nic) || NIC_NAME.matcher(nic).matches(),
                      "must be a name such as eno1, or a MAC address such as 02:00:5e:00:53:01"));
      link.at("nics").require(nicSet().size() == nics.size(), "names a NIC twice");
      link.at("nics")
          .require(
              nics.stream().map(Nic::isMac).distinct().count() <= 1,
              "must be all names or all MAC addresses");
      link.at("bond")
          .require(bond != null || nics.size() <= 1, "is required for more than one NIC");
    }

    private Set<String> nicSet() {
      return nics.stream()
          .map(nic -> Nic.isMac(nic) ? nic.toLowerCase(Locale.ROOT) : nic)
          .collect(toSet());
    }

    private static void checkAddress(String cidr, Field field) {
      if (!Formats.isCidr(cidr)) {
        field.reject("must be an address with its prefix length, such as 192.0.2.21/24");
        return;
      }
      IpRange address = IpRange.of(IpRange.addressOf(cidr));
      address.checkForNodes(field);
      field.require(IpRange.ofHosts(cidr).contains(address), "is not a host address of its subnet");
    }
  }

  /**
   * Joins NICs into one link.
   *
   * @param mode Linux's bonding mode, which the switch must match
   */
  public record Bond(Mode mode) {
    /** Linux's bonding modes. */
    public enum Mode {
      LACP,
      ACTIVE_BACKUP,
      BALANCE_RR,
      BALANCE_XOR,
      BALANCE_TLB,
      BALANCE_ALB,
      BROADCAST;

      @JsonValue
      public String wireName() {
        return this == LACP ? "802.3ad" : name().toLowerCase(Locale.ROOT).replace('_', '-');
      }
    }
  }

  /** The AddressPools that it takes addresses from. */
  public List<String> pools() {
    return links.stream().flatMap(link -> link.addressPoolRefs().stream()).toList();
  }

  /** Why a host with these NICs cannot have this network, if so, to follow "the host". */
  public Optional<String> misfit(List<Nic> present) {
    List<Set<String>> macs = new ArrayList<>();
    for (Link link : links) {
      Optional<List<String>> found = link.macsOn(present);
      if (found.isEmpty()) {
        return Optional.of(
            "lacks %s for link %s; inspection found %s"
                .formatted(
                    link.nics().isEmpty() ? "a NIC that it boots from" : "the NICs " + link.nics(),
                    link.name(),
                    present.stream().map(Nic::name).toList()));
      }
      macs.add(Set.copyOf(found.get()));
    }
    // Only now is it known whether a name, a MAC address and the boot NIC are the same.
    return IntStream.range(0, links.size())
        .mapToObj(
            index ->
                clash(index, macs)
                    .map(why -> "cannot have link " + links.get(index).name() + ", which " + why))
        .flatMap(Optional::stream)
        .findFirst();
  }

  /** {@code ofOneMachine} is false where many nodes share it. */
  public void check(boolean ofOneMachine, Field network) {
    checkNameservers(nameservers, network.at("nameservers"));
    Field all = network.at("links");
    if (links.isEmpty() || links.size() > MAX_LINKS) {
      all.reject("must have 1 to " + MAX_LINKS + " entries");
      return;
    }
    all.each(links, (link, field) -> link.check(ofOneMachine, field));
    all.at(0)
        .require(
            links.get(0).addressSources() > 0,
            "carries the node's own address, so it needs addressPoolRefs, dhcp or addresses");
    all.require(isDistinct(links.stream().map(Link::name).toList()), "has a name twice");
    all.require(isDistinct(pools()), "names an AddressPool twice");
    all.require(
        isDistinct(
            links.stream()
                .flatMap(link -> link.addresses().stream())
                .filter(Formats::isCidr)
                .map(cidr -> NetworkAddresses.canonical(IpRange.addressOf(cidr)))
                .toList()),
        "has an address twice");
    List<Set<String>> nics = links.stream().map(Link::nicSet).toList();
    for (int index = 0; index < links.size(); index++) {
      clash(index, nics).ifPresent(all.at(index)::reject);
    }
  }

  /** Why a link cannot exist beside an earlier one, given the NICs of each. */
  private Optional<String> clash(int index, List<Set<String>> nics) {
    Link link = links.get(index);
    for (int earlier = 0; earlier < index; earlier++) {
      Link other = links.get(earlier);
      boolean same = nics.get(index).equals(nics.get(earlier));
      if (!same && Collections.disjoint(nics.get(index), nics.get(earlier))) {
        continue;
      }
      String shares = "shares a NIC with link " + other.name();
      if (!same || !Objects.equals(link.bond(), other.bond())) {
        return Optional.of(shares + ", so it needs the same nics and bond");
      }
      if (Objects.equals(link.vlan(), other.vlan())) {
        return Optional.of(shares + ", so it needs another vlan");
      }
      if (outgrows(link, other) || outgrows(other, link)) {
        return Optional.of(shares + ", and a VLAN's mtu cannot exceed the untagged link's");
      }
    }
    return Optional.empty();
  }

  private static boolean outgrows(Link tagged, Link untagged) {
    return untagged.vlan() == null
        && requireNonNullElse(tagged.mtu(), NodeNetwork.DEFAULT_MTU)
            > requireNonNullElse(untagged.mtu(), NodeNetwork.DEFAULT_MTU);
  }

  static void checkNameservers(List<String> nameservers, Field field) {
    field.require(nameservers.size() <= 8, "must have at most 8 entries");
    field.each(
        nameservers,
        (address, entry) -> entry.require(Formats.isAddress(address), "must be an IP address"));
  }

  /** An IPv6 router is often known by its link-local address. Only nodes send to it. */
  static void checkGateway(String gateway, List<String> cidrs, Field field) {
    if (!Formats.isAddress(gateway)) {
      field.reject("must be an IP address");
    } else if (cidrs.isEmpty()) {
      field.reject("goes only with addresses; an AddressPool and DHCP bring their own");
    } else if (cidrs.stream().allMatch(Formats::isCidr)) {
      field.require(
          cidrs.stream().anyMatch(cidr -> reaches(cidr, gateway)),
          "must be in the subnet of " + String.join(" or ", cidrs));
    }
  }

  static boolean reaches(String cidr, String gateway) {
    return IpRange.ofSubnet(cidr).contains(gateway)
        || (IpRange.isIpv6(cidr) && IpRange.ofSubnet("fe80::/10").contains(gateway));
  }

  private static boolean isDistinct(List<String> values) {
    return Set.copyOf(values).size() == values.size();
  }
}
