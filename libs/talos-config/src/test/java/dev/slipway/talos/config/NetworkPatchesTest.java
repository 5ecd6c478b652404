package dev.slipway.talos.config;

import static dev.slipway.talos.Fixtures.BUNDLE;
import static dev.slipway.talos.Fixtures.documents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.network.HostNetwork;
import dev.slipway.model.kinds.network.NodeNetwork;
import dev.slipway.talos.Fixtures;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NetworkPatchesTest {
  private static final String BONDED =
      """
      nameservers: [192.0.2.2]
      links:
        - name: uplink
          nics: ["02:00:00:00:00:0a", "02:00:00:00:00:0b"]
          bond: {mode: 802.3ad}
          vlan: 100
          addresses:
            - {address: 192.0.2.20, prefix: 24, gateway: 192.0.2.1}
            - {address: "2001:db8::20", prefix: 64, gateway: "fe80::1"}
        - name: storage
          nics: ["02:00:00:00:00:0a", "02:00:00:00:00:0b"]
          bond: {mode: 802.3ad}
          vlan: 200
          mtu: 9000
          addresses: [{address: 10.1.0.20, prefix: 16, gateway: 10.1.0.1}]
      """;
  private static final String LEASED =
      """
      links:
        - {name: boot, nics: ["02:00:00:00:00:0a"], dhcp: true}
        - {name: data, nics: ["02:00:00:00:00:0b"], addresses: [{address: 10.1.0.20, prefix: 16}]}
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"v1.9.6", "v1.10.4", "v1.11.2", "v1.12.6"})
  void talosctlFindsEachNetworkValid(String version) throws Exception {
    for (String network : List.of(BONDED, LEASED)) {
      for (MachineSpec.Role role : MachineSpec.Role.values()) {
        Files.writeString(folder.resolve("config.yaml"), render(version, role, network, "[]"));
        assertThat(Fixtures.talosctl(folder, "validate --strict -m cloud -c config.yaml"))
            .contains("is valid");
      }
    }
  }

  @Test
  void vlansShareOneBondAndTheFirstHasTheVipAndTheNodesOwnAddress() {
    JsonNode config = main(render("v1.12.6", MachineSpec.Role.CONTROLPLANE, BONDED, "[]"));

    assertThat(config.at("/machine/network"))
        .isEqualTo(
            main(
                """
                nameservers: [192.0.2.2]
                interfaces:
                  - {deviceSelector: {physical: true}, dhcp: false}
                  - interface: bond0
                    mtu: 9000
                    bond:
                      mode: 802.3ad
                      miimon: 100
                      interfaces: []
                      deviceSelectors: [{permanentAddr: "02:00:00:00:00:0a"}, {permanentAddr: "02:00:00:00:00:0b"}]
                    vlans:
                      - vlanId: 100
                        mtu: 1500
                        addresses: [192.0.2.20/24, "2001:db8::20/64"]
                        vip: {ip: 192.0.2.10}
                        routes:
                          - {network: 0.0.0.0/0, gateway: 192.0.2.1, metric: 1024}
                          - {network: "::/0", gateway: "fe80::1", metric: 1024}
                      - vlanId: 200
                        mtu: 9000
                        addresses: [10.1.0.20/16]
                        routes: [{network: 0.0.0.0/0, gateway: 10.1.0.1, metric: 2048}]
                """));
    assertThat(config.at("/machine/kubelet/nodeIP/validSubnets")).hasToString("[\"192.0.2.0/24\"]");
    assertThat(config.at("/cluster/etcd/advertisedSubnets")).hasToString("[\"192.0.2.0/24\"]");
  }

  @Test
  void aWorkerHasNoVip() {
    assertThat(render("v1.12.6", MachineSpec.Role.WORKER, BONDED, "[]")).doesNotContain("vip:");
  }

  @Test
  void aPatchTunesTheBondAndOverrulesTheNameservers() {
    String patches =
        "[{machine: {network: {nameservers: [192.0.2.9], interfaces: [{interface: bond0, bond: {lacpRate: fast}}]}}}]";
    JsonNode network =
        main(render("v1.12.6", MachineSpec.Role.WORKER, BONDED, patches)).at("/machine/network");

    assertThat(network.path("nameservers")).hasToString("[\"192.0.2.9\"]");
    assertThat(network.at("/interfaces/0/bond/lacpRate").asText()).isEqualTo("fast");
    assertThat(network.at("/interfaces/0/bond/mode").asText()).isEqualTo("802.3ad");
  }

  @Test
  void nameserversJoinAResolverDocument() throws Exception {
    String patches =
        "[{apiVersion: v1alpha1, kind: ResolverConfig, searchDomains: {domains: [example.com]}}]";
    String config = render("v1.12.6", MachineSpec.Role.WORKER, BONDED, patches);

    assertThat(config).contains("address: 192.0.2.2\n");
    Files.writeString(folder.resolve("config.yaml"), config);
    Fixtures.talosctl(folder, "validate -m cloud -c config.yaml");
  }

  @Test
  void refusesALinkWithoutTheFamilyOfTheServices() {
    String ipv6 =
        "links: [{name: up, nics: [eth0], addresses: [{address: '2001:db8::2', prefix: 64}]}]";
    assertThatThrownBy(() -> render("v1.12.6", MachineSpec.Role.WORKER, ipv6, "[]"))
        .isInstanceOf(InvalidConfig.class)
        .hasMessageContaining("link up has no IPv4 address");
  }

  private static String render(
      String version, MachineSpec.Role role, String network, String patches) {
    ObjectNode cluster =
        (ObjectNode)
            Json.tree(
                Fixtures.cluster(
                    version, "192.0.2.10", Fixtures.config("{}"), Fixtures.config("{}")));
    cluster.withObject("/controlPlaneEndpoint").put("vip", true);
    cluster.set("hostNetwork", Json.tree(HostNetwork.DHCP_ON_BOOT_NIC));
    ObjectNode machine = (ObjectNode) Json.tree(Fixtures.machine(role, null));
    machine.setAll((ObjectNode) main("extraPatches: " + patches));
    return new MachineConfigs("edge", Kinds.CLUSTER.readSpec(cluster), BUNDLE)
        .render(
            Kinds.MACHINE.readSpec(machine),
            Json.read(main(network), NodeNetwork.class),
            from -> Optional.empty())
        .yaml();
  }

  private static JsonNode main(String yaml) {
    return documents(yaml).get(0);
  }
}
