package dev.slipway.model.kinds.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.InputLimits;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkSpecTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          subnet: 192.0.2.0 | subnet: must be in CIDR notation
          subnet: 192.0.2.7/24 | must be the subnet's own address: 192.0.2.0/24
          subnet: 169.0.0.0/8 | must not have link-local
          subnet: 'fe80::/64' | must not have link-local
          subnet: 192.0.2.0/24, gateway: 198.51.100.1 | gateway: must be in the subnet
          subnet: 192.0.2.0/24, gateway: 'fe80::1' | gateway: must be in the subnet
          subnet: 192.0.2.0/24, ranges: [192.0.2.9-192.0.2.8] | must not end before it begins
          subnet: 192.0.2.0/24, ranges: [192.0.2.9-192.0.2.255] | must lie among the host addresses
          subnet: 192.0.2.0/24, ranges: [192.0.2.9-20] | must be one address, or two
          subnet: 192.0.2.0/24, ranges: ['192.0.2.9-2001:db8::1'] | must be one address, or two
          subnet: 192.0.2.0/24, ranges: [192.0.2.5-192.0.2.9, 192.0.2.9] | ranges[1]: overlaps
          subnet: 192.0.2.0/24, nameservers: [dns.example.com] | must be an IP address
          """)
  void refusesAPool(String spec, String message) {
    assertThat(violations("AddressPool", spec)).singleElement().asString().contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {name: a} | needs addressPoolRefs, dhcp or addresses
          {name: a, dhcp: true, addressPoolRefs: [p]} | takes only one of
          {name: a, dhcp: true, nics: [eno1, eno2]} | bond: is required for more than one NIC
          {name: a, dhcp: true, nics: [eno1, eno2], bond: {mode: lacp}} | 802.3ad
          {name: a, dhcp: true, nics: [eno1, eno1], bond: {mode: 802.3ad}} | names a NIC twice
          {name: a, dhcp: true, nics: ['02:00:*']} | must be a name such as eno1
          {name: a, dhcp: true, vlan: 4095} | vlan: must be from 1 to 4094
          {name: a, dhcp: true, gateway: 192.0.2.1} | goes only with addresses
          {name: a, addresses: [192.0.2.21]} | with its prefix length
          {name: a, addresses: [192.0.2.0/24]} | is not a host address
          {name: a, addresses: [169.254.1.1/16]} | must not have link-local
          {name: a, addresses: [192.0.2.21/24], gateway6: 192.0.2.1} | only IPv6 gateway
          {name: a, dhcp: true}, {name: a, vlan: 2} | has a name twice
          {name: a, dhcp: true}, {name: b} | so it needs another vlan
          {name: a, dhcp: true}, {name: b, vlan: 2, mtu: 9000} | cannot exceed the untagged link's
          {name: a, addressPoolRefs: [p]}, {name: b, vlan: 2, addressPoolRefs: [p]} | names an AddressPool twice
          {name: a, dhcp: true, nics: [x, z], bond: {mode: 802.3ad}}, {name: b, vlan: 2, nics: [x]} | the same nics and bond
          """)
  void refusesLinks(String links, String message) {
    String spec = "clusterRef: a, role: worker, hostSelector: {}, hostNetwork: {links: [%s]}";
    assertThat(violations("Machine", spec.formatted(links)))
        .singleElement()
        .asString()
        .contains(message);
  }

  @Test
  void onlyAMachineNamesAddresses() {
    assertThat(
            violations(
                "MachineTemplate", "hostNetwork: {links: [{name: a, addresses: [192.0.2.21/24]}]}"))
        .singleElement()
        .asString()
        .contains("would give every node the same");
  }

  @Test
  void aVipIsAnAddress() {
    String spec =
        "controlPlaneEndpoint: {host: api.example.com, vip: true}, talosVersion: v1.12.6, kubernetesVersion: v1.34.3, talosImage: {url: 'http://example.com/a', checksum: a}";
    assertThat(violations("Cluster", spec))
        .singleElement()
        .asString()
        .contains("must be an IP address to be a VIP");
  }

  @Test
  void anIpv6PoolMayHaveALinkLocalGateway() {
    assertThat(violations("AddressPool", "subnet: '2001:db8::/64', gateway: 'fe80::1'")).isEmpty();
  }

  private static List<String> violations(String kind, String spec) {
    String text = "{apiVersion: slipway.dev/v1alpha1, kind: %s, metadata: {name: a}, spec: {%s}}";
    return Validation.of(
            Documents.read(text.formatted(kind, spec)),
            Channel.forUsers("default", InputLimits.DEFAULT))
        .violations()
        .stream()
        .map(Violation::describe)
        .toList();
  }
}
