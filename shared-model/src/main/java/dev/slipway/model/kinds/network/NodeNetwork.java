package dev.slipway.model.kinds.network;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A network as one host has it, with its NICs found and its addresses assigned.
 *
 * @param links in the order of the spec
 * @param nameservers its DNS servers
 */
public record NodeNetwork(List<NodeLink> links, List<String> nameservers) {
  public static final int DEFAULT_MTU = 1500;

  /**
   * One link of a node.
   *
   * @param name the link's name in the spec
   * @param nics their MAC addresses
   * @param vlan the VLAN's id
   * @param mtu the largest packet, in bytes
   * @param dhcp it takes an address from DHCP
   * @param addresses its static addresses
   */
  public record NodeLink(
      String name,
      List<String> nics,
      HostNetwork.@Nullable Bond bond,
      @Nullable Integer vlan,
      @Nullable Integer mtu,
      boolean dhcp,
      List<StaticAddress> addresses) {}

  /**
   * A static address of a link.
   *
   * @param address the IP address
   * @param prefix the length of its subnet's prefix
   * @param gateway the default route through it
   * @param pool the AddressPool that it is from
   */
  public record StaticAddress(
      String address, int prefix, @Nullable String gateway, @Nullable String pool) {
    public String cidr() {
      return address + "/" + prefix;
    }

    public String subnet() {
      return IpRange.ofSubnet(cidr()).firstAddress() + "/" + prefix;
    }

    public boolean sharesSubnetWith(String other) {
      return IpRange.ofSubnet(cidr()).contains(other);
    }
  }

  /** Those of all links, the node's own first. */
  public List<StaticAddress> staticAddresses() {
    return links.stream().flatMap(link -> link.addresses().stream()).toList();
  }

  /** The same, as bare addresses. */
  public List<String> ips() {
    return staticAddresses().stream().map(StaticAddress::address).toList();
  }

  public boolean usesDhcp() {
    return links.stream().anyMatch(NodeLink::dhcp);
  }
}
