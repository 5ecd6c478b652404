package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.servers.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/**
 * Three simulated clusters, one in each stage. Promotion is killed in the middle of each release.
 */
class FleetLifeTest {
  private static final List<String> CLUSTERS = List.of("lab", "early", "rest");
  private static final String CLUSTER =
      """
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: %1$s, labels: {role: store, ring: %1$s}}
      spec:
        controlPlaneEndpoint: {host: 127.0.0.1, port: %2$s}
        talosVersion: v1.12.6
        kubernetesVersion: v1.34.3
        talosImage: {url: "http://images.example.com/v1.12.6/openstack-amd64.raw", checksum: abc}
        strategicPatches: [{cluster: {allowSchedulingOnControlPlanes: true}}]
        versionsFrom: {fleetRef: stores}
        maintenance: {%3$s}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: %1$s-cp}
      spec: {clusterRef: %1$s, role: controlplane, bootstrap: true, hostSelector: {}}
      """;
  private static final String APPLICATION =
      """
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Application
      metadata: {name: old-shop}
      spec: {clusterRef: rest, targetNamespace: shop, source: {git: {url: "%s", path: docs/examples/shop}}}
      """;
  private static final String FLEET =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: PromotionPolicy
      metadata: {name: slos}
      spec:
        interval: 2s
        objectives:
          - name: errors
            bad: http_requests_total{cluster=~"${clusters}",namespace="shop",code=~"5.."}
            total: http_requests_total{cluster=~"${clusters}",namespace="shop"}
            max: 0.02
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Fleet
      metadata: {name: stores}
      spec:
        clusterSelector: {matchLabels: {role: store}}
        versions: {talosVersion: %s}
        applications:
          - {name: shop, targetNamespace: shop, source: {git: {url: "%s", path: docs/examples/shop}}, sync: {interval: 5s}}
        promotion:
          policyRef: slos
          stages:
            - {name: lab, matchLabels: {ring: lab}, duration: 4s}
            - {name: early, matchLabels: {ring: early}, duration: 4s}
            - {name: rest}
      """;

  private final Map<String, Integer> ports = new HashMap<>();
  private Site site;

  @Test
  void releasesGoThroughTheStagesInOrder() throws Exception {
    try (Site started = new Site()) {
      site = started;
      site.slipway("up", "--simulate", "3", "--split").ok();
      String specs = cluster("lab", "") + cluster("early", "") + cluster("rest", "");
      site.slipway("apply", "--wait", "-f", write(specs + APPLICATION.formatted(site.repo.toUri())))
          .ok();
      for (String cluster : CLUSTERS) {
        Files.writeString(kubeconfigOf(cluster), site.slipway("kubeconfig", cluster).ok());
      }

      anApplicationIsTakenOverWithNoWriteToItsCluster();
      aGoodCommitReachesAllInOrder();
      aCommitThatFailsInTheSecondStageIsRolledBackAndNeverReachesTheThird();
      aCommitThatChangesNoRenderingIsNoRelease();
      aTalosUpgradeKeepsToTheWindows();
    }
  }

  private void anApplicationIsTakenOverWithNoWriteToItsCluster() throws IOException {
    String versions = "jsonpath={.items[*].metadata.resourceVersion}";
    String before = kubectl("rest", "deployments,services,configmaps", versions);
    site.slipway("apply", "-f", fleet("v1.12.6")).ok();
    awaitReason("AwaitingApproval");
    assertThat(site.slipway("approve", "fleet", "stores").ok()).contains("old-shop");
    awaitReason("Ready");

    assertThat(site.get("application", "old-shop").at("/metadata/ownerReferences/0/name").asText())
        .isEqualTo("stores");
    assertThat(kubectl("rest", "deployments,services,configmaps", versions)).isEqualTo(before);
  }

  private void aGoodCommitReachesAllInOrder() throws IOException {
    commit("2.0");
    awaitVerdict(2, "lab", "Verifying");
    killPromotion();
    awaitVerdict(2, "rest", "Passed");

    assertThat(arrival("early", "2.0")).isAfterOrEqualTo(verdictTime("lab", 2));
    assertThat(arrival("rest", "2.0")).isAfterOrEqualTo(verdictTime("early", 2));
  }

  private void aCommitThatFailsInTheSecondStageIsRolledBackAndNeverReachesTheThird()
      throws Exception {
    site.simulate(
        "PUT",
        "/traffic",
        "{\"cluster\": \"early\", \"image\": \"images.example.com/shop/web:3.0\", \"errorRate\": 0.2}");
    commit("3.0");
    awaitVerdict(3, "lab", "Passed");
    killPromotion();
    awaitReason("ReleaseRolledBack");

    for (String cluster : CLUSTERS) {
      await()
          .atMost(Site.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(kubectl(cluster, "deployments", "jsonpath={..image}"))
                      .endsWith("web:2.0"));
    }
    assertThat(kubectl("early", "replicasets", "jsonpath={..image}")).contains("web:3.0");
    assertThat(kubectl("rest", "replicasets", "jsonpath={..image}")).doesNotContain("web:3.0");
    String failure = "It failed in stage early, on its objectives";
    assertThat(site.slipway("describe", "fleet", "stores").ok()).contains(failure);
    assertThat(site.slipway("tree", "fleet", "stores").ok())
        .contains("stores-early-shop", "old-shop");
  }

  private void aCommitThatChangesNoRenderingIsNoRelease() throws IOException {
    commit("2.0");
    awaitReason("Ready");
    int newest = newestRelease();
    site.edit("shop/web.yaml", text -> "# A comment.\n" + text);
    site.commit("Comment");
    site.slipway("sync", "fleet", "stores").ok();
    site.slipway("wait", "fleet", "stores").ok();

    assertThat(newestRelease()).isEqualTo(newest);
  }

  private void aTalosUpgradeKeepsToTheWindows() throws Exception {
    ZonedDateTime opens =
        ZonedDateTime.now(ZoneOffset.UTC).plusSeconds(100).truncatedTo(ChronoUnit.MINUTES);
    String window =
        "windows: [{start: '%d %d * * *', duration: 1h}]"
            .formatted(opens.getMinute(), opens.getHour());
    String freeze = "freezes: [{from: 2020-01-01, until: 2999-12-31}]";
    site.slipway("apply", "--wait", "-f", write(cluster("early", window) + cluster("rest", freeze)))
        .ok();
    int release = newestRelease() + 1;
    assertThat(site.slipway("diff", "-f", fleet("v1.13.9")).out())
        .containsSubsequence("lab", "early", "rest")
        .contains("reboot", "lab-cp", "rest-cp");

    site.slipway("apply", "-f", fleet("v1.13.9")).ok();
    awaitVerdict(release, "lab", "Updating");
    killPromotion();
    awaitVerdict(release, "rest", "AwaitingWindow");
    assertThat(site.get("fleet", "stores").toString()).contains("opens at 3000-01-01 00:00 UTC");
    Instant opened = Instant.now();
    site.slipway("open", "cluster", "rest").ok();
    awaitReason("Ready");

    Map<String, Instant> reboots = new HashMap<>();
    for (JsonNode entry : Json.read(site.simulate("GET", "/record", ""), JsonNode.class)) {
      if (entry.path("event").asText().equals("reboot")) {
        assertThat(
                reboots.put(
                    entry.path("cluster").asText(), Instant.parse(entry.path("time").asText())))
            .isNull();
      }
    }
    assertThat(reboots.get("early"))
        .isAfter(opens.toInstant())
        .isAfter(verdictTime("lab", release));
    assertThat(reboots.get("rest")).isAfter(opened);
    assertThat(site.recorded("wipe")).isEmpty();
    for (String cluster : CLUSTERS) {
      assertThat(kubectl(cluster, "nodes", "jsonpath={..osImage}")).contains("v1.13.9");
    }
    assertThat(site.slipway("audit").ok()).contains("open");
  }

  private String cluster(String name, String maintenance) {
    return CLUSTER.formatted(
        name, ports.computeIfAbsent(name, unused -> FreePorts.next()), maintenance);
  }

  private String fleet(String talosVersion) throws IOException {
    return write(FLEET.formatted(talosVersion, site.repo.toUri()));
  }

  private String write(String specs) throws IOException {
    return Files.writeString(site.folder.resolve("specs.yaml"), specs).toString();
  }

  private void commit(String tag) throws IOException {
    site.edit("shop/web.yaml", text -> text.replaceAll("web:\\d\\.0", "web:" + tag));
    site.commit("Release " + tag);
  }

  /** The supervisor starts it again. */
  private void killPromotion() throws IOException {
    assertThat(site.process("promotion").destroyForcibly()).isTrue();
  }

  private Path kubeconfigOf(String cluster) {
    return site.folder.resolve(cluster + ".kubeconfig");
  }

  private String kubectl(String cluster, String kinds, String output) {
    return site.kubectlWith(
            kubeconfigOf(cluster).toString(), "-n", "shop", "get", kinds, "-o", output)
        .ok();
  }

  /** By the cluster's own record, which is to the second. */
  private Instant arrival(String cluster, String tag) {
    return Json.read(kubectl(cluster, "replicasets", "json"), JsonNode.class)
        .path("items")
        .valueStream()
        .filter(set -> set.toString().contains("web:" + tag))
        .map(set -> Instant.parse(set.at("/metadata/creationTimestamp").asText()))
        .findFirst()
        .orElseThrow();
  }

  private Instant verdictTime(String stage, int release) {
    JsonNode outcome =
        new Rest(site)
            .get("rollouts")
            .path("items")
            .valueStream()
            .filter(
                rollout ->
                    rollout
                        .at("/metadata/name")
                        .asText()
                        .startsWith("stores-" + stage + "-" + release + "-"))
            .findFirst()
            .orElseThrow()
            .at("/status/outcome");
    assertThat(outcome.path("result").asText()).isEqualToIgnoringCase("Promoted");
    return Instant.parse(outcome.path("at").asText()).truncatedTo(ChronoUnit.SECONDS);
  }

  private int newestRelease() {
    return site.get("fleet", "stores").at("/status/releases/0/number").asInt();
  }

  private void awaitVerdict(int release, String stage, String verdict) {
    until(
        fleet -> {
          assertThat(fleet.at("/status/releases/0/number").asInt())
              .as("%s", fleet.path("status"))
              .isEqualTo(release);
          assertThat(fleet.at("/status/releases/0/verdicts/" + stage).asText())
              .as("%s", fleet.path("status"))
              .isEqualTo(verdict);
        });
  }

  private void awaitReason(String reason) {
    until(
        fleet ->
            assertThat(fleet.at("/status/conditions/0/reason").asText())
                .as("%s", fleet.path("status"))
                .isEqualTo(reason));
  }

  private void until(Consumer<JsonNode> holds) {
    await().atMost(Site.PATIENCE).untilAsserted(() -> holds.accept(site.get("fleet", "stores")));
  }
}
