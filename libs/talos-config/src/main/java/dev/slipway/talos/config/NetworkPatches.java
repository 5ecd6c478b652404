package dev.slipway.talos.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.network.HostNetwork;
import dev.slipway.model.kinds.network.IpRange;
import dev.slipway.model.kinds.network.Nic;
import dev.slipway.model.kinds.network.NodeNetwork;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes a node's network as strategic patches. It uses {@code machine.network.interfaces}, which
 * every release reads, so an upgrade never rewrites a node's links.
 *
 * @param config the documents that are to be patched
 */
record NetworkPatches(
    NodeNetwork network, ClusterSpec cluster, MachineSpec machine, List<ConfigDocument> config) {
  /** Talos' default. Each later link's default route gets a multiple, so the first link's wins. */
  private static final int ROUTE_METRIC = 1024;

  /** Without it, a bond never notices a dead NIC. */
  private static final int LINK_CHECK_MILLIS = 100;

  List<JsonNode> patches() {
    checkFamily();
    ObjectNode main = Json.object();
    List<JsonNode> patches = new ArrayList<>(List.of(main));
    interfaces(main.withArray("/machine/network/interfaces"));
    nameservers(main, patches);
    if (network.links().stream()
        .skip(1)
        .anyMatch(link -> link.dhcp() || !link.addresses().isEmpty())) {
      pinToFirstLink(main, patches);
    }
    return patches;
  }

  /** The kubelet waits for ever for an address of the Services' family. */
  private void checkFamily() {
    NodeNetwork.NodeLink first = network.links().get(0);
    boolean ipv6 = IpRange.isIpv6(cluster.clusterNetwork().serviceSubnets().get(0));
    if (!first.dhcp()
        && first.addresses().stream().noneMatch(own -> IpRange.isIpv6(own.address()) == ipv6)) {
      throw new InvalidConfig(
          "hostNetwork: link %s has no %s address, which the first of clusterNetwork.serviceSubnets calls for"
              .formatted(first.name(), ipv6 ? "IPv6" : "IPv4"));
    }
  }

  private void interfaces(ArrayNode devices) {
    if (machine.hostNetworkIn(cluster).isPresent()) {
      // Talos runs DHCP on each NIC that is not mentioned, and might take that address as its own.
      devices.addObject().put("dhcp", false).putObject("deviceSelector").put("physical", true);
    }
    Map<Set<String>, List<NodeNetwork.NodeLink>> byNics = new LinkedHashMap<>();
    network
        .links()
        .forEach(
            link ->
                byNics
                    .computeIfAbsent(Set.copyOf(link.nics()), unused -> new ArrayList<>())
                    .add(link));
    int bonds = 0;
    for (List<NodeNetwork.NodeLink> links : byNics.values()) {
      ObjectNode device = devices.addObject();
      NodeNetwork.NodeLink first = links.get(0);
      if (first.bond() != null) {
        bond(
            device.put("interface", "bond" + bonds++).putObject("bond"),
            first.bond(),
            first.nics());
      } else if (Nic.isMac(first.nics().get(0))) {
        select(device.putObject("deviceSelector"), first.nics().get(0));
      } else {
        device.put("interface", first.nics().get(0));
      }
      carry(device, links);
    }
  }

  private static void bond(ObjectNode bond, HostNetwork.Bond settings, List<String> nics) {
    bond.put("mode", settings.mode().wireName()).put("miimon", LINK_CHECK_MILLIS);
    for (String nic : nics) {
      if (Nic.isMac(nic)) {
        select(bond.withArrayProperty("deviceSelectors").addObject(), nic);
      } else {
        bond.withArrayProperty("interfaces").add(nic);
      }
    }
  }

  /** Not {@code hardwareAddr}: a bond, its NICs and its VLANs all take the same one. */
  private static void select(ObjectNode selector, String mac) {
    selector.put("permanentAddr", mac);
  }

  private void carry(ObjectNode device, List<NodeNetwork.NodeLink> links) {
    // Linux keeps an MTU that a config stops naming, so the default is written out too.
    boolean setsMtu = machine.hostNetworkIn(cluster).isPresent();
    if (setsMtu) {
      device.put("mtu", links.stream().mapToInt(NetworkPatches::mtuOf).max().orElseThrow());
    }
    for (NodeNetwork.NodeLink link : links) {
      Integer vlan = link.vlan();
      address(
          vlan == null
              ? device
              : device
                  .withArrayProperty("vlans")
                  .addObject()
                  .put("vlanId", vlan)
                  .put("mtu", mtuOf(link)),
          link);
    }
  }

  private static int mtuOf(NodeNetwork.NodeLink link) {
    return requireNonNullElse(link.mtu(), NodeNetwork.DEFAULT_MTU);
  }

  private void address(ObjectNode target, NodeNetwork.NodeLink link) {
    int position = network.links().indexOf(link);
    int metric = ROUTE_METRIC * (position + 1);
    if (link.dhcp()) {
      target.put("dhcp", true).putObject("dhcpOptions").put("routeMetric", metric);
    }
    Set<String> routed = new HashSet<>();
    for (NodeNetwork.StaticAddress address : link.addresses()) {
      target.withArrayProperty("addresses").add(address.cidr());
      String everywhere = everywhere(address.address());
      if (address.gateway() != null && routed.add(everywhere)) {
        target
            .withArrayProperty("routes")
            .addObject()
            .put("network", everywhere)
            .put("gateway", address.gateway())
            .put("metric", metric);
      }
    }
    if (position == 0) {
      machine.vipIn(cluster).ifPresent(vip -> target.putObject("vip").put("ip", vip));
    }
  }

  private void nameservers(ObjectNode main, List<JsonNode> patches) {
    Optional<JsonNode> resolver = document("ResolverConfig");
    if (network.nameservers().isEmpty()
        || isSet("/machine/network/nameservers")
        || resolver.filter(found -> !found.path("nameservers").isEmpty()).isPresent()) {
      return;
    }
    // Talos refuses the old field beside the document.
    if (resolver.isPresent()) {
      ArrayNode servers = newDocument("ResolverConfig", patches).putArray("nameservers");
      network.nameservers().forEach(address -> servers.addObject().put("address", address));
    } else {
      network.nameservers().forEach(main.withArray("/machine/network/nameservers")::add);
    }
  }

  /** Left alone, the kubelet and etcd take whichever of the node's addresses sorts first. */
  private void pinToFirstLink(ObjectNode main, List<JsonNode> patches) {
    List<String> families =
        cluster.clusterNetwork().serviceSubnets().stream().map(NetworkPatches::everywhere).toList();
    NodeNetwork.NodeLink first = network.links().get(0);
    Stream<String> others =
        network.links().stream()
            .skip(1)
            .flatMap(link -> link.addresses().stream())
            .map(own -> "!" + own.address());
    List<String> subnets =
        (first.dhcp()
                ? Stream.concat(families.stream(), others)
                : families.stream()
                    .flatMap(
                        family ->
                            first.addresses().stream()
                                .filter(own -> everywhere(own.address()).equals(family)))
                    .map(NodeNetwork.StaticAddress::subnet))
            .distinct()
            .toList();
    Optional<JsonNode> node = document("KubeNodeConfig");
    if (node.isPresent()
        ? node.get().at("/nodeIP/validSubnets").isEmpty()
        : !isSet("/machine/kubelet/nodeIP/validSubnets")) {
      ObjectNode owner =
          node.isPresent()
              ? newDocument("KubeNodeConfig", patches)
              : main.withObject("/machine/kubelet");
      subnets.forEach(owner.withArray("/nodeIP/validSubnets")::add);
    }
    if (machine.role() == MachineSpec.Role.CONTROLPLANE
        && !isSet("/cluster/etcd/advertisedSubnets")) {
      subnets.forEach(main.withArray("/cluster/etcd/advertisedSubnets")::add);
    }
  }

  private static String everywhere(String sameFamily) {
    return IpRange.isIpv6(sameFamily) ? "::/0" : "0.0.0.0/0";
  }

  /** Whether a user's patch has filled this list of the v1alpha1 document, and so overrules. */
  private boolean isSet(String path) {
    return document(ConfigSchema.MAIN).filter(main -> !main.at(path).isEmpty()).isPresent();
  }

  private Optional<JsonNode> document(String kind) {
    return config.stream()
        .filter(each -> each.id().kind().equals(kind))
        .map(ConfigDocument::content)
        .findFirst();
  }

  private static ObjectNode newDocument(String kind, List<JsonNode> patches) {
    ObjectNode document = Json.object().put("apiVersion", "v1alpha1").put("kind", kind);
    patches.add(document);
    return document;
  }
}
