package dev.slipway.talos.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.config.MachineConfigs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodeConfigTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"v1.11.5", "v1.12.6"})
  void takesAHostnameInAWayThatTalosAcceptsAndChangesNothingElse(String talos) throws Exception {
    ClusterSpec cluster =
        Fixtures.cluster(talos, "10.0.0.9", Fixtures.config("{}"), Fixtures.config("{}"));
    NodeConfig plain =
        new NodeConfig(
            new MachineConfigs("edge", cluster, Fixtures.BUNDLE)
                .render(
                    Fixtures.machine(MachineSpec.Role.CONTROLPLANE, null), from -> Optional.empty())
                .yaml());

    NodeConfig named = plain.withHostname("one");

    assertThat(named.hostname()).contains("one");
    assertThat(plain.pathsChangedIn(named)).allMatch(path -> path.contains("ostname"));
    Files.writeString(folder.resolve("named.yaml"), named.yaml());
    assertThat(Fixtures.talosctl(folder, "validate -m cloud -c named.yaml")).contains("is valid");
  }

  @Test
  void itsAddressesAreTheStaticOnesOfBothShapesWithoutAVipOrAName() {
    NodeConfig config =
        new NodeConfig(
            """
        machine:
          network:
            interfaces:
              - {interface: eth0, addresses: [10.0.0.1/24, example.com], vip: {ip: 10.0.0.9}, vlans: [{vlanId: 2, addresses: ["fd00::2/64"]}]}
        ---
        {kind: BondConfig, name: bond0, addresses: [{address: 10.0.0.3/24}]}
        """);

    assertThat(config.addresses()).containsExactly("10.0.0.1", "fd00::2", "10.0.0.3");
  }
}
