package dev.slipway.talos.machine;

import static dev.slipway.model.kinds.cluster.MachineSpec.Role.CONTROLPLANE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.config.MachineConfig;
import dev.slipway.talos.config.MachineConfigs;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class HostnameCheckTest {
  private static final String NEW = "{}";
  private static final String CONFIGURED =
      "{bootstrapDataSecretRef: {name: s, namespace: default}}";
  private static final String JOINED =
      "{bootstrapDataSecretRef: {name: s, namespace: default}, nodeName: one}";
  private static final TalosConfig PLAIN = Fixtures.config("{}");
  private static final TalosConfig ONE =
      Fixtures.config(
          "{strategicPatches: [{apiVersion: v1alpha1, kind: HostnameConfig, hostname: One.example, auto: 'off'}]}");

  @Test
  void aNameIsKeptByWhoHasItHoweverYoung() {
    var old = machine("a", 1, ONE, NEW);

    assertThat(objection(PLAIN, old, machine("b", 2, null, JOINED)))
        .contains("Machine b has the same hostname, one");
    assertThat(objection(PLAIN, old, machine("b", 2, ONE, CONFIGURED)))
        .contains("Machine b has the same hostname, one");
    assertThat(objection(PLAIN, old, machine("one", 2, null, CONFIGURED)))
        .contains("Machine one has the same hostname, one");
    assertThat(objection(PLAIN, old, machine("b", 2, null, CONFIGURED))).isEmpty();
  }

  @Test
  void ofTwoThatAPatchOfTheClusterNamesAlikeTheOlderGoesAhead() {
    var older = machine("b", 1, null, NEW);
    var younger = machine("a", 2, null, NEW);

    assertThat(objection(ONE, older, younger)).isEmpty();
    assertThat(objection(ONE, younger, older)).contains("Machine b has the same hostname, one");
  }

  @Test
  void aMachinesOwnNameCountsUpToItsFirstDotUnlessAPatchReplacesIt() {
    var machine = machine("a.x", 2, null, NEW);

    assertThat(objection(PLAIN, machine, machine("a.y", 1, null, NEW)))
        .contains("Machine a.y has the same hostname, a");
    assertThat(objection(PLAIN, machine, machine("a.y", 1, ONE, NEW))).isEmpty();
  }

  private static Snapshot<MachineSpec, MachineStatus> machine(
      String name, int second, TalosConfig own, String status) {
    return Fixtures.stored(name, second, Fixtures.machine(CONTROLPLANE, own), status);
  }

  private static Optional<String> objection(
      TalosConfig ofCluster,
      Snapshot<MachineSpec, MachineStatus> machine,
      Snapshot<MachineSpec, MachineStatus> other) {
    MachineConfigs configs =
        new MachineConfigs(
            "edge", Fixtures.cluster("v1.12.6", "10.0.0.9", ofCluster, PLAIN), Fixtures.BUNDLE);
    Function<MachineSpec, MachineConfig> render =
        spec -> configs.render(spec, from -> Optional.empty());
    return new HostnameCheck(render, List.of(ofCluster, PLAIN), List.of())
        .objection(
            machine, new NodeConfig(render.apply(machine.spec()).yaml()), List.of(machine, other))
        .map(Obstacle::message);
  }
}
