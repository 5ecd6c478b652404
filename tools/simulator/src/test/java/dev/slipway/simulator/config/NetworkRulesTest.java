package dev.slipway.simulator.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkRulesTest {
  private static final Map<String, String> MACS = Map.of("eth0", "02:00:0a", "eth1", "02:01:0a");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `` | [lease]
          {interface: eth1, addresses: [127.9.0.2/24]} | [lease, 127.9.0.2]
          {interface: eth0, addresses: [127.9.0.2/24, 192.0.2.2/24, '2001:db8::2/64']} | [127.9.0.2]
          {deviceSelector: {physical: true}, dhcp: false} | []
          {deviceSelector: {physical: true}}, {deviceSelector: {permanentAddr: '02:00:*'}, dhcp: true} | [lease]
          {deviceSelector: {physical: true}}, {interface: eth1, dhcp: true} | []
          {deviceSelector: {physical: true}}, {deviceSelector: {permanentAddr: '02:02:0a'}, addresses: [127.9.0.2/24]} | []
          {interface: eth0, vlans: [{vlanId: 7, dhcp: true}]} | []
          {interface: eth0, vlans: [{vlanId: 4000, addresses: [127.9.0.2/24]}]} | []
          {interface: bond0, bond: {interfaces: [eth0, eth1]}, vlans: [{vlanId: 7, addresses: [127.9.0.2/24]}]} | [127.9.0.2]
          {interface: bond0, bond: {interfaces: [eno1, eno2]}, addresses: [127.9.0.2/24]} | [lease]
          {interface: bond0, bond: {interfaces: [eth0]}}, {interface: eth0, addresses: [127.9.0.2/24]} | []
          """)
  void aNodeAnswersOnlyWhereItsLinksPutIt(String interfaces, String addresses) {
    assertThat(
            rules("machine: {network: {interfaces: [" + interfaces + "]}}").addresses("127.20.0.1"))
        .hasToString(addresses.replace("lease", "127.20.0.1"));
  }

  @Test
  void linkDocumentsEndTheDefaultDhcp() {
    String config =
        """
        machine: {}
        ---
        {kind: BondConfig, name: bond0, links: [eth1]}
        ---
        {kind: VLANConfig, name: bond0.7, parent: bond0, vlanID: 7, addresses: [{address: 127.9.0.2/24}]}
        """;
    assertThat(rules(config).addresses("127.20.0.1")).containsExactly("127.9.0.2");
  }

  @Test
  void theKubeletTakesTheLowestAddressUnlessItIsToldASubnet() {
    String links =
        "network: {interfaces: [{interface: eth0, addresses: [127.9.1.2/24, 127.9.0.2/24]}]}";
    assertThat(rules("machine: {" + links + "}").addresses("127.20.0.1")).startsWith("127.9.0.2");
    assertThat(
            rules("machine: {kubelet: {nodeIP: {validSubnets: [127.9.1.0/24]}}, " + links + "}")
                .addresses("127.20.0.1"))
        .startsWith("127.9.1.2");
  }

  @Test
  void aVipOnAMissingNicIsHeldByNobody() {
    String config = "machine: {network: {interfaces: [{interface: %s, vip: {ip: 127.9.0.10}}]}}";
    assertThat(rules(config.formatted("eno1")).strandsVip("127.9.0.10")).isTrue();
    assertThat(rules(config.formatted("eth0")).strandsVip("127.9.0.10")).isFalse();
  }

  private static NetworkRules rules(String config) {
    return new NetworkRules(ParsedConfig.parse(config), MACS);
  }
}
