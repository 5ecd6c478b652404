package dev.slipway.talos.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Obstacle;
import dev.slipway.talos.change.NodeConfig;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NodePlannerTest {
  @Test
  void refusesAConfigWithAnAddressThatAnotherMachineHas() {
    NodeConfig config =
        new NodeConfig(
            "machine: {network: {interfaces: [{interface: eth0, addresses: [192.0.2.7/24]}]}}");

    assertThat(NodePlanner.objectionToAddresses(config, Set.of("192.0.2.7")).map(Obstacle::reason))
        .contains("AddressTaken");
    assertThat(NodePlanner.objectionToAddresses(config, Set.of("192.0.2.70"))).isEmpty();
  }
}
