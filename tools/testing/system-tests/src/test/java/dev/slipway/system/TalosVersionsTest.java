package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.servers.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Two clusters side by side: one goes from Talos 1.12 to 1.14, and one begins with 1.14. */
class TalosVersionsTest {
  private static final String FIRST_SCHEMATIC = "a".repeat(64);
  private static final String NEXT_SCHEMATIC = "b".repeat(64);
  private static final String CLUSTER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: %1$s}
      spec:
        controlPlaneEndpoint: {host: 127.0.0.1, port: %2$s}
        talosVersion: %3$s
        kubernetesVersion: v1.34.3
        talosImage: {url: "http://images.example.com/%4$s/%3$s/openstack-amd64.raw", checksum: abc}
        strategicPatches: []
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: %1$s-cp}
      spec: {clusterRef: %1$s, role: controlplane, bootstrap: true, bareMetalHostRef: {name: host-%5$s, namespace: default}}
      """;
  private static final String POOL =
      """
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: MachineTemplate
      metadata: {name: worker}
      spec: {}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: MachinePool
      metadata: {name: pool}
      spec: {clusterRef: edge, instanceTemplate: worker, targetSize: 1, updatePolicy: {maxSurge: {fixed: 0}, maxUnavailable: {fixed: 1}}}
      """;

  @Test
  void clustersAreBuiltChangedAndUpgradedOnTalos113And114() throws Exception {
    try (Site site = new Site()) {
      site.slipway("up", "--simulate", "3").ok();
      String old = CLUSTER.formatted("old", FreePorts.next(), "v1.12.6", "plain", 1);
      String edge = CLUSTER.formatted("edge", FreePorts.next(), "v1.14.0", FIRST_SCHEMATIC, 2);
      apply(site, old, edge);
      awaitReady(site, "machine", "old-cp");
      awaitReady(site, "machine", "edge-cp");

      // The old call takes it to 1.13, and the streaming one goes on from there.
      old = old.replace("talosVersion: v1.12.6", "talosVersion: v1.13.9");
      edge += POOL;
      apply(site, old, edge);
      awaitReady(site, "cluster", "old");
      awaitReady(site, "machinepool", "pool");
      assertThat(site.get("machine", "old-cp").at("/status/talosVersion").asText())
          .isEqualTo("v1.13.9");

      // An upgrade that installs and does not boot is seen, and is not tried again unasked.
      site.simulate("POST", "/hosts/host-1/break/fallback", "");
      old = old.replace("v1.13.9", "v1.14.0");
      edge =
          edge.replace("v1.34.3", "v1.35.0")
              .replace("[]", "[{apiVersion: v1alpha1, kind: KubeNodeConfig, labels: {rack: r1}}]");
      apply(site, old, edge);
      until(
          site,
          "machine",
          "old-cp",
          machine -> assertThat(machine.toString()).contains("UpgradeFellBack"));
      site.simulate("POST", "/hosts/host-1/mend", "");
      site.slipway("sync", "machine", "old-cp").ok();
      awaitReady(site, "cluster", "edge");
      site.saveCredentials();
      awaitNodes(site, "{.status.nodeInfo.kubeletVersion}/{.metadata.labels.rack}", "v1.35.0/r1");
      assertThat(site.recorded("reboot")).containsOnly("host-1");

      // Talos 1.14 would take the variable with no reboot, and no service would see it.
      edge =
          edge.replace(FIRST_SCHEMATIC, NEXT_SCHEMATIC)
              .replace(
                  "r1}}]",
                  "r2}}, {apiVersion: v1alpha1, kind: EnvironmentConfig, variables: {A: b}}]");
      apply(site, edge);
      awaitReady(site, "cluster", "edge");
      awaitNodes(
          site,
          "{.metadata.annotations.extensions\\.talos\\.dev/schematic}/{.metadata.labels.rack}",
          NEXT_SCHEMATIC + "/r2");
      awaitReady(site, "machinepool", "pool");
      awaitReady(site, "cluster", "old");

      assertThat(site.get("machine", "old-cp").at("/status/talosVersion").asText())
          .isEqualTo("v1.14.0");
      assertThat(site.get("cluster", "old").at("/status/configShape").asText()).isEqualTo("v1.12");
      assertThat(site.recorded("reboot"))
          .containsExactlyInAnyOrder(
              "host-1", "host-1", "host-1", "host-2", "host-2", "host-3", "host-3");
      assertThat(site.recorded("wipe")).isEmpty();
    }
  }

  private static void apply(Site site, String... specs) throws IOException {
    Path file = Files.writeString(site.folder.resolve("specs.yaml"), String.join("---\n", specs));
    site.slipway("apply", "-f", file.toString()).ok();
  }

  private static void awaitNodes(Site site, String fields, String each) {
    await()
        .atMost(Site.PATIENCE)
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(
                        site.kubectl(
                                "get",
                                "nodes",
                                "-o",
                                "jsonpath={range .items[*]}" + fields + "{'\\n'}{end}")
                            .ok()
                            .lines())
                    .containsExactly(each, each));
  }

  private static void awaitReady(Site site, String kind, String name) {
    until(
        site,
        kind,
        name,
        found ->
            assertThat(Json.read(found, Resource.class).ready())
                .as("%s", found.path("status"))
                .isTrue());
  }

  private static void until(Site site, String kind, String name, Consumer<JsonNode> holds) {
    await().atMost(Site.PATIENCE).untilAsserted(() -> holds.accept(site.get(kind, name)));
  }
}
