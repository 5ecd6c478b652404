package dev.slipway.simulator.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a config leaves a server. All its NICs are on one switch, whose network is loopback, so any
 * other address leads nowhere. DHCP answers only {@code eth0}, untagged.
 */
public final class NetworkRules {
  private static final String BOOT_NIC = "eth0";
  private static final int FIRST_VLAN_NOT_CARRIED = 4000;
  private static final Pattern LOOPBACK = Pattern.compile("127(\\.\\d{1,3}){3}");
  private static final List<String> LINK_KINDS = List.of("LinkConfig", "BondConfig", "VLANConfig");

  /**
   * What a config sets on one link.
   *
   * @param nics the NICs below it; none if it leads nowhere
   * @param vlan 0 if it is untagged
   */
  private record Link(
      Set<String> nics,
      boolean bond,
      int vlan,
      boolean dhcp,
      List<String> addresses,
      List<String> vips) {}

  private final ParsedConfig config;
  private final Map<String, String> macs;
  private final List<Link> links = new ArrayList<>();

  /** {@code macs} has the MAC address of each NIC, by its name. */
  public NetworkRules(ParsedConfig config, Map<String, String> macs) {
    this.config = config;
    this.macs = macs;
    config.at("/machine/network/interfaces").forEach(this::addDevice);
    LINK_KINDS.stream().flatMap(config::documents).forEach(this::addDocument);
  }

  /**
   * Where the node answers, with the address that its kubelet takes first. Empty if it is cut off.
   */
  public List<String> addresses(String leased) {
    // A link that is configured, and from Talos 1.12 any link document, ends the default DHCP.
    boolean byDefault =
        links.stream().noneMatch(link -> link.nics().contains(BOOT_NIC))
            && LINK_KINDS.stream().flatMap(config::documents).findAny().isEmpty();
    boolean dhcp =
        byDefault
            || (hasDhcpDocument(BOOT_NIC) && !isBonded(BOOT_NIC))
            || working()
                .anyMatch(
                    link -> link.dhcp() && link.vlan() == 0 && link.nics().contains(BOOT_NIC));
    Stream<String> fixed =
        working()
            .flatMap(link -> link.addresses().stream())
            .filter(LOOPBACK.asMatchPredicate())
            .filter(address -> parse(address) != null)
            .sorted(Comparator.comparing(NetworkRules::parse));
    return Stream.concat(dhcp ? Stream.of(leased) : Stream.empty(), fixed)
        .distinct()
        .sorted(Comparator.comparing(address -> !suitsKubelet(address)))
        .toList();
  }

  /** Whether the config has this VIP on a link that leads nowhere, and on no other. */
  public boolean strandsVip(String vip) {
    return links.stream().anyMatch(link -> link.vips().contains(vip))
        && working().noneMatch(link -> link.vips().contains(vip));
  }

  /** A NIC in a bond carries nothing of its own. */
  private Stream<Link> working() {
    return links.stream()
        .filter(link -> link.vlan() < FIRST_VLAN_NOT_CARRIED)
        .filter(link -> link.nics().stream().anyMatch(nic -> link.bond() || !isBonded(nic)));
  }

  private boolean isBonded(String nic) {
    return links.stream().anyMatch(link -> link.bond() && link.nics().contains(nic));
  }

  private void addDevice(JsonNode device) {
    JsonNode bond = device.path("bond");
    Set<String> nics = new HashSet<>();
    Stream.concat(Stream.of(device.path("interface")), bond.path("interfaces").valueStream())
        .map(JsonNode::asText)
        .filter(macs::containsKey)
        .forEach(nics::add);
    Stream.concat(
            Stream.of(device.path("deviceSelector")), bond.path("deviceSelectors").valueStream())
        .filter(JsonNode::isObject)
        .forEach(
            selector ->
                macs.keySet().stream().filter(nic -> selects(selector, nic)).forEach(nics::add));
    Stream.concat(Stream.of(device), device.path("vlans").valueStream())
        .forEach(
            link ->
                links.add(
                    new Link(
                        nics,
                        bond.isObject(),
                        link.path("vlanId").asInt(),
                        link.path("dhcp").asBoolean(),
                        addressesOf(link),
                        List.of(link.at("/vip/ip").asText()))));
  }

  private void addDocument(JsonNode link) {
    String name = link.path("name").asText();
    String carrier = link.path("parent").asText(name);
    Optional<JsonNode> bond = named("BondConfig", carrier).findFirst();
    Set<String> nics =
        bond.map(found -> found.path("links").valueStream().map(JsonNode::asText))
            .orElse(Stream.of(carrier))
            // An alias's selector is not evaluated.
            .map(nic -> named("LinkAliasConfig", nic).findAny().isPresent() ? BOOT_NIC : nic)
            .filter(macs::containsKey)
            .collect(toSet());
    List<String> vips =
        config
            .documents("Layer2VIPConfig")
            .filter(vip -> vip.path("link").asText().equals(name))
            .map(vip -> vip.path("name").asText())
            .toList();
    links.add(
        new Link(
            nics,
            bond.isPresent(),
            link.path("vlanID").asInt(),
            hasDhcpDocument(name),
            addressesOf(link),
            vips));
  }

  private boolean hasDhcpDocument(String link) {
    return named("DHCPv4Config", link).findAny().isPresent();
  }

  private Stream<JsonNode> named(String kind, String name) {
    return config.documents(kind).filter(document -> document.path("name").asText().equals(name));
  }

  /** A NIC has no driver, bus or PCI id, so a selector of those takes the first. */
  private boolean selects(JsonNode selector, String nic) {
    return selector
        .propertyStream()
        .allMatch(
            rule ->
                switch (rule.getKey()) {
                  case "hardwareAddr", "permanentAddr" ->
                      matchesGlob(rule.getValue().asText(), requireNonNull(macs.get(nic)));
                  case "physical" -> rule.getValue().asBoolean();
                  default -> nic.equals(BOOT_NIC);
                });
  }

  private static boolean matchesGlob(String glob, String text) {
    return text.matches(
        Stream.of(glob.split("\\*", -1)).map(Pattern::quote).collect(joining(".*")));
  }

  private boolean suitsKubelet(String address) {
    List<String> subnets = new ArrayList<>(config.strings("/machine/kubelet/nodeIP/validSubnets"));
    config
        .document("KubeNodeConfig")
        .at("/nodeIP/validSubnets")
        .forEach(subnet -> subnets.add(subnet.asText()));
    boolean suits = subnets.isEmpty();
    for (String rule : subnets) {
      IPAddress subnet = parse(rule.replace("!", ""));
      if (subnet != null && subnet.toPrefixBlock().contains(parse(address))) {
        suits = !rule.startsWith("!");
      }
    }
    return suits;
  }

  private static List<String> addressesOf(JsonNode link) {
    return link.path("addresses")
        .valueStream()
        .map(entry -> (entry.isObject() ? entry.path("address") : entry).asText().split("/", -1)[0])
        .toList();
  }

  private static IPAddress parse(String text) {
    return new IPAddressString(text).getAddress();
  }
}
