package dev.slipway.talos.config;

import static dev.slipway.model.kinds.cluster.MachineSpec.Role.CONTROLPLANE;
import static dev.slipway.model.kinds.cluster.MachineSpec.Role.WORKER;
import static dev.slipway.talos.Fixtures.BUNDLE;
import static dev.slipway.talos.Fixtures.documents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.talos.Fixtures;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Talos 1.13 and 1.14, as far as can be told without their talosctl, and Cluster-wide settings. */
class LaterReleasesTest {
  private static final String ID = "a".repeat(64);

  @Test
  void talos113DropsOnlyTheEmptyNetworkSection() {
    assertThat(differences(WORKER, "v1.12.6", "v1.13.9")).containsExactly("/machine/install/image");
    assertThat(settings(cluster("v1.13.9", "{}"), WORKER).path("machine").has("network")).isFalse();
  }

  @Test
  void theDocumentsOfTalos114HoldWhatTheOldFieldsDid() {
    assertThat(differences(CONTROLPLANE, "v1.13.9", "v1.14.0"))
        .filteredOn(path -> !path.matches(".*/(install|features|discovery)/.*"))
        .containsExactly(
            "/cluster/allowSchedulingOnControlPlanes",
            "/cluster/coreDNS/disabled",
            "/machine/kubelet/defaultRuntimeSeccompProfileEnabled",
            "/machine/kubelet/disableManifestsDirectory",
            "/machine/nodeLabels/node-role.kubernetes.io~1control-plane",
            "/machine/nodeTaints/node-role.kubernetes.io~1control-plane");
  }

  @Test
  void aWorkerOfTalos114GetsNoKey() {
    assertThat(render(cluster("v1.14.0", "{}"), WORKER, null))
        .contains("BEGIN CERTIFICATE")
        .doesNotContain("PRIVATE KEY");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "v1.12.6 | {apiVersion: v1alpha1, kind: EnvironmentConfig} | which Talos v1.12 does not know",
        "v1.12.6 | {machine: {kubelet: {extraArgs: {a: [b, c]}}}} | must be text",
        "v1.13.9 | {apiVersion: v1alpha1, kind: KubeletConfig} | which Talos v1.13 does not know",
        "v1.14.0 | {cluster: {network: {cni: {name: none}}}} | sets /cluster/network, which Talos refuses beside a KubeNetworkConfig",
        "v1.14.0 | {apiVersion: v1alpha1, kind: KubeProxyConfig, enabled: false} | refuses on a worker; move it to controlPlaneConfig",
        "v1.14.0 | {apiVersion: v1alpha1, kind: KubeletConfig, extraArgs: {config: a}} | has config in KubeletConfig/extraArgs",
        "v1.14.0 | {apiVersion: v1alpha1, kind: KubeAPIServerCAConfig, $patch: delete} | must have the CAs"
      })
  void aPatchThatTheReleaseWouldRefuseIsNamed(String version, String patch, String cause) {
    assertThatThrownBy(
            () -> render(cluster(version, "{strategicPatches: [" + patch + "]}"), WORKER, null))
        .isInstanceOf(InvalidConfig.class)
        .hasMessageContainingAll("Cluster's spec.strategicPatches", cause);
  }

  @Test
  void theClustersPatchesReachEveryNodeAheadOfItsOwn() {
    ClusterSpec cluster =
        cluster(
            "v1.13.9",
            """
            strategicPatches: [{machine: {sysctls: {a: all, b: all}}}]
            workerConfig: {strategicPatches: [{machine: {sysctls: {b: worker}}}]}""");
    TalosConfig whole =
        new TalosConfig(
            TalosConfig.GenerateType.NONE,
            render(cluster("v1.13.9", "{}"), WORKER, null),
            null,
            List.of(),
            List.of());

    assertThat(render(cluster, CONTROLPLANE, null)).contains("a: all", "b: all");
    assertThat(render(cluster, WORKER, null)).contains("a: all", "b: worker");
    assertThat(render(cluster, WORKER, Fixtures.config("{}"))).contains("a: all", "b: all");
    assertThat(render(cluster, WORKER, whole)).contains("a: all", "b: all");
  }

  @ParameterizedTest
  @CsvSource({
    "v1.12.6,/image/ID/v1.12.6/openstack-amd64.raw,raw,factory.talos.dev/openstack-installer/ID:v1.12.6",
    "v1.13,/image/ID/v1.13.0/metal-amd64-secureboot.iso,live-iso,factory.talos.dev/metal-installer-secureboot/ID:v1.13.0",
    "v1.13.9,/sha256/ID/openstack-amd64.raw,raw,ghcr.io/siderolabs/installer:v1.13.9",
    "v1.14.0,/openstack-amd64.raw,raw,factory.talos.dev/metal-installer/376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba:v1.14.0"
  })
  void theInstallerFollowsTheImage(String version, String path, String format, String installer) {
    ClusterSpec cluster =
        cluster(
            version,
            "talosImage: {url: 'http://images.example.com%s', checksum: a, checksumType: sha256, format: %s}"
                .formatted(path.replace("ID", ID), format));

    assertThat(settings(cluster, WORKER).at("/machine/install/image").asText())
        .isEqualTo(installer.replace("ID", ID));
  }

  private static List<String> differences(MachineSpec.Role role, String one, String other) {
    return ConfigDiff.paths(
        Map.of("", settings(cluster(one, "{}"), role)),
        Map.of("", settings(cluster(other, "{}"), role)));
  }

  private static JsonNode settings(ClusterSpec cluster, MachineSpec.Role role) {
    return MovedSettings.asV1alpha1(documents(render(cluster, role, null)));
  }

  private static String render(ClusterSpec cluster, MachineSpec.Role role, TalosConfig own) {
    return new MachineConfigs("edge", cluster, BUNDLE)
        .render(Fixtures.machine(role, own), from -> Optional.empty())
        .yaml();
  }

  private static ClusterSpec cluster(String version, String fields) {
    ObjectNode spec =
        (ObjectNode)
            Json.tree(
                Fixtures.cluster(
                    version, "192.0.2.10", Fixtures.config("{}"), Fixtures.config("{}")));
    spec.setAll((ObjectNode) documents(fields).get(0));
    return Json.read(spec, ClusterSpec.class);
  }
}
