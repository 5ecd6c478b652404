package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.servers.FreePorts;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A cluster from an ISO, in another namespace than its hosts, of which one is broken; then its
 * restore.
 */
class HostsAndBackupsTest {
  private static final String CLUSTER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: edge}
      spec:
        controlPlaneEndpoint: {host: 127.0.0.1, port: %s}
        talosVersion: v1.12.6
        kubernetesVersion: v1.34.3
        talosImage: {url: "http://images.example.com/v1.12.6/metal-amd64.iso", checksum: abc, format: live-iso}
        secretsRef: {name: own-keys}
      """;
  private static final String MACHINE =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: edge-cp}
      spec:
        clusterRef: edge
        role: controlplane
        bootstrap: true
        hostSelector: {namespace: default}
        extraPatches: [{apiVersion: v1alpha1, kind: HostnameConfig, hostname: chosen, auto: "off"}]
      """;

  @Test
  void aClusterComesUpPastABrokenHostAndIsRestoredFromItsSnapshot() throws Exception {
    try (Site site = new Site()) {
      site.slipway("up", "--simulate", "2").ok();
      String broken =
          Stream.of("host-1", "host-2")
              .min(Comparator.comparing(host -> cpusOf(site, host)))
              .orElseThrow();
      String sound = broken.equals("host-1") ? "host-2" : "host-1";
      control(site, "/hosts/" + broken + "/break/provisioning");
      site.managementKubectl("annotate", "baremetalhosts", "--all", "slipway.dev/open-to=team")
          .ok();
      Path keys = site.folder.resolve("keys.yaml");
      site.talosctl("gen", "secrets", "-o", keys.toString()).ok();
      site.managementKubectl("create", "namespace", "team").ok();
      site.managementKubectl(
              "create",
              "secret",
              "generic",
              "own-keys",
              "-n",
              "team",
              "--from-file",
              keys.toString())
          .ok();
      String cluster = CLUSTER.formatted(FreePorts.next());

      apply(site, cluster + "---\n" + MACHINE);

      assertThat(site.get("host", broken).toString()).contains("HostSetAside");
      Files.writeString(
          site.folder.resolve("edge.kubeconfig"),
          site.slipway("kubeconfig", "edge", "-n", "team").ok());
      assertThat(site.readyNodes()).containsExactly("chosen");

      site.kubectl("create", "configmap", "before").ok();
      apply(site, cluster + "  etcdBackup: {schedule: \"0 0 1 1 *\"}\n");
      awaitCluster(site, "SnapshotStored");
      site.kubectl("create", "configmap", "after").ok();
      assertThatThrownBy(() -> site.slipway("restore", "cluster", "edge", "-n", "team").ok())
          .hasMessageContaining("never restored");

      control(site, "/hosts/" + sound + "/break/etcd");
      site.slipway("restore", "cluster", "edge", "-n", "team").ok();
      awaitCluster(site, "RestoreNeedsApproval");
      assertThat(site.recorded("wipe")).isEmpty();
      site.slipway("approve", "cluster", "edge", "-n", "team").ok();
      await().atMost(Site.PATIENCE).until(() -> site.recorded("wipe").equals(List.of(sound)));
      control(site, "/hosts/" + sound + "/mend");

      await()
          .atMost(Site.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(site.kubectl("get", "configmaps").ok())
                      .contains("before")
                      .doesNotContain("after"));
      site.slipway("wait", "cluster", "edge", "-n", "team").ok();
      assertThat(site.recorded("bootstrap")).containsExactly(sound, sound);
      assertThat(site.recorded("wipe")).containsExactly(sound);
    }
  }

  private static int cpusOf(Site site, String host) {
    return await()
        .atMost(Site.PATIENCE)
        .ignoreExceptions()
        .until(
            () -> site.get("host", host),
            found -> found.toString().contains("The host is available"))
        .findValue("cpus")
        .asInt();
  }

  private static void apply(Site site, String specs) throws IOException {
    Path file = Files.writeString(site.folder.resolve("specs.yaml"), specs);
    site.slipway("apply", "-f", file.toString(), "-n", "team", "--wait", "--timeout", "2m").ok();
  }

  private static void awaitCluster(Site site, String reason) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () ->
                assertThat(site.slipway("get", "cluster", "edge", "-n", "team", "-o", "json").ok())
                    .contains(reason));
  }

  private static void control(Site site, String path) throws IOException, InterruptedException {
    Properties settings = new Properties();
    settings.load(new StringReader(Files.readString(site.folder.resolve("settings.properties"))));
    HttpRequest request =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + settings.getProperty("port.simulator") + path))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    assertThat(
            HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode())
        .isLessThan(300);
  }
}
