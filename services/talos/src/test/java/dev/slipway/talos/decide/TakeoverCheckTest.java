package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Metadata;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineSpec.Role;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.config.RunningConfig;
import dev.slipway.talos.credentials.SecretsBundle;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TakeoverCheckTest {
  private static final ClusterSpec CLUSTER = ModelCluster.CLUSTER;
  private static final String CONFIG =
      new MachineConfigs("edge", CLUSTER, Fixtures.BUNDLE)
          .render(
              Fixtures.machine(
                  Role.CONTROLPLANE,
                  Fixtures.config(
                      "strategicPatches: [{machine: {network: {interfaces: [{interface: eth0, vip: {ip: 10.0.0.9}}]}}}]")),
              from -> Optional.empty())
          .yaml();

  @Test
  void theNodeThatTheSpecsDescribeFits() {
    assertThat(mismatch("controlplane", "10.0.0.1", CONFIG)).isEmpty();
  }

  @Test
  void anotherRoleTokenEndpointOrSubnetAndAVipAreEachNamed() {
    String token = Fixtures.BUNDLE.get(SecretsBundle.Part.TRUSTD_TOKEN);

    assertThat(mismatch("worker", "10.0.0.1", CONFIG))
        .contains("RoleMismatch", "is a controlplane");
    assertThat(
            mismatch("controlplane", "10.0.0.1", CONFIG.replace(token, "aaaaaa.bbbbbbbbbbbbbbbb")))
        .contains("SecretsMismatch", "/machine/token")
        .doesNotContain(token, "bbbb");
    assertThat(mismatch("controlplane", "10.0.0.1", CONFIG.replace(":6443", ":7443")))
        .contains("controlPlaneEndpoint", ":7443");
    assertThat(mismatch("controlplane", "10.0.0.1", CONFIG.replace("10.244.", "10.42.")))
        .contains("clusterNetwork", "10.42.0.0/16");
    assertThat(mismatch("controlplane", "10.0.0.9", CONFIG)).contains("is a VIP");
  }

  @Test
  void aStaleTalosVersionIsNeverOfferedAsADowngrade() {
    Metadata machine = new ModelCluster(0).machine("cp-1").snapshot().metadata();
    List<ChangePlanner.Decision> steps = List.of(new ChangePlanner.Upgrade("installer", "v1.11"));

    Report newer = TakeoverCheck.hold(machine, "v1.12.6", steps, null).orElseThrow();

    assertThat(newer.held()).isNull();
    assertThat(newer.readiness().message()).contains("v1.12.6", "newer than talosVersion");
    assertThat(TakeoverCheck.hold(machine, "v1.10.2", steps, null).orElseThrow().held())
        .isNotNull();
  }

  private static String mismatch(String role, String address, String config) {
    MachineSpec machine =
        Kinds.MACHINE.readSpec(
            Fixtures.documents(
                    "{clusterRef: edge, role: %s, existing: {address: %s}}"
                        .formatted(role, address))
                .get(0));
    return TakeoverCheck.mismatch(
            machine, CLUSTER, Fixtures.BUNDLE, RunningConfig.read(config, TalosRelease.V1_12, "it"))
        .map(Obstacle::toString)
        .orElse("");
  }
}
