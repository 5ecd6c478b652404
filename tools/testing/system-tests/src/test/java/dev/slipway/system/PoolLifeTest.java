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
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Two pools on simulated servers, with the services killed on the way. Each test goes on from the
 * last.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PoolLifeTest {
  private static final String CLUSTER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: edge}
      spec:
        controlPlaneEndpoint: {host: 127.0.0.1, port: %s}
        talosVersion: v1.12.6
        kubernetesVersion: v1.34.3
        talosImage: {url: "http://images.example.com/v1.12.6/openstack-amd64.raw", checksum: abc}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: cp}
      spec: {clusterRef: edge, role: controlplane, bootstrap: true, bareMetalHostRef: {name: host-1, namespace: default}}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: PromotionPolicy
      metadata: {name: nodes}
      spec:
        interval: 2s
        steps: [{weight: 30, duration: 4s}]
        objectives:
          - name: errors
            bad: http_requests_total{pod="",node=~"${nodes}",code=~"5.."}
            total: http_requests_total{pod="",node=~"${nodes}"}
            max: 0.02
      """;
  private static final String IMAGE =
      "talosImage: {url: 'http://images.example.com/v1.12.6/next/openstack-amd64.raw', checksum: abc}";
  private static final String WEB =
      """
      distributionPolicy: {zones: [a, b, c]}, targetPools: [ingress], namedPorts: {talos: 50000},
        healthCheck: {checkIntervalSec: 1, timeoutSec: 1, unhealthyThreshold: 4, tcp: {portName: talos}},
        updatePolicy: {maxSurge: {fixed: 2}, maxUnavailable: {fixed: 0}},
      """;
  private static final String DB = "targetSize: 1, location: a, statefulDisks: {sdb: false}";

  private final String cluster = CLUSTER.formatted(FreePorts.next());
  private Site site;
  private Rest rest;

  @BeforeAll
  void up() throws IOException {
    site = new Site();
    site.slipway("up", "--simulate", "10").ok();
    rest = new Rest(site);
  }

  @AfterAll
  void down() {
    site.close();
  }

  @Test
  @Order(1)
  void aPoolSpreadsOverThreeZones() throws Exception {
    apply(cluster, template("v1", ""), web("v1", "targetSize: 3"), pool("db", "v1", DB));

    assertThat(awaitReady("web").path("zones")).hasToString("{\"a\":1,\"b\":1,\"c\":1}");
    awaitReady("db");
    site.saveCredentials();
    assertThat(site.readyNodes()).containsExactly("cp", "db-1", "web-1", "web-2", "web-3");
    assertThat(nodesWith("target-pool.slipway.dev/ingress"))
        .containsExactly("web-1", "web-2", "web-3");
    assertThat(site.slipway("results", "machinepool", "web", "--all").ok())
        .containsPattern("created.*web-3|web-3.*created");
  }

  @Test
  @Order(2)
  void aNewImageIsRolledOutThroughAKillAndAStatefulMemberKeepsItsHostAndDisk() throws Exception {
    List<String> oldHosts = members("web", "host");
    String dbHost = members("db", "host").get(0);
    site.simulate("PUT", "/hosts/" + dbHost + "/disks/sdb", "orders");
    site.simulate("PUT", "/hosts/" + oldHosts.get(0) + "/disks/sdb", "cache");
    Path next = file(template("v2", IMAGE), web("v2", "targetSize: 3"), pool("db", "v2", DB));
    assertThat(site.slipway("diff", "-f", next.toString()).out())
        .contains(
            "wipe Machine default/web-1: REPLACE for MachineTemplate v2: a new member",
            "wipe Machine default/db-1",
            "sdb is kept");

    site.slipway("apply", "-f", next.toString()).ok();
    killWhen(() -> members("web", "name").size() > 3);

    assertThat(awaitReady("web").path("zones")).hasToString("{\"a\":1,\"b\":1,\"c\":1}");
    awaitReady("db");
    assertThat(site.readyNodes()).containsExactly("cp", "db-1", "web-4", "web-5", "web-6");
    assertThat(site.recorded("wipe"))
        .containsAll(oldHosts)
        .contains(dbHost)
        .doesNotContain("host-1");
    assertThat(members("db", "host")).containsExactly(dbHost);
    assertThat(members("db", "instanceTemplate")).containsExactly("v2");
    assertThat(site.slipway("sim", "hosts", "-o", "json").json().findValues("data"))
        .filteredOn(data -> !data.isEmpty())
        .singleElement()
        .asString()
        .contains("orders");
  }

  @Test
  @Order(3)
  void aMemberOnADeadHostIsReplacedInItsZone() throws Exception {
    String dead = members("web", "host").get(0);
    String member = members("web", "name").get(0);
    site.slipway("sim", "break", dead).ok();
    patiently()
        .untilAsserted(
            () -> {
              assertThat(site.slipway("describe", "machine", member).ok())
                  .containsPattern("Phase: +Failed")
                  .containsPattern("Advice: It (was running|has its image)");
              assertThat(site.slipway("get", "machinepool", "web").ok())
                  .containsPattern("Degraded|Healing");
              assertThat(site.slipway("get", "clusters").ok()).contains("Degraded", member);
            });
    apply(web("v2", "targetSize: 3, autoHealing: {initialDelaySec: 5}"));

    patiently().until(() -> members("web", "name").contains("web-7"));
    assertThat(awaitReady("web").path("zones")).hasToString("{\"a\":1,\"b\":1,\"c\":1}");
    assertThat(members("web", "host")).hasSize(3).doesNotContain(dead);
    assertThat(site.readyNodes()).containsExactly("cp", "db-1", "web-5", "web-6", "web-7");
  }

  @Test
  @Order(4)
  void thePoolScalesOutAndInOnAGaugeThroughAKill() throws Exception {
    site.slipway("sim", "gauge", "queue_depth", "400").ok();
    apply(
        web(
            "v2",
            """
            autoscaler: {minReplicas: 3, maxReplicas: 5, cooldownPeriod: 0, stabilizationSec: 0, windowSec: 10,
              scalingSignals: {metrics: [{name: queue_depth, singleInstanceAssignment: 100}]}}"""));
    killWhen(() -> members("web", "name").size() == 4);

    assertThat(awaitReady("web").at("/autoscaler/winner").asText()).contains("queue_depth");
    assertThat(nodesWith("slipway.dev/pool=web")).hasSize(4);

    site.slipway("sim", "gauge", "queue_depth", "100").ok();
    patiently().until(() -> members("web", "name").size() == 3);
    assertThat(awaitReady("web").path("zones")).hasToString("{\"a\":1,\"b\":1,\"c\":1}");
  }

  @Test
  @Order(5)
  void aBadTemplateIsRolledBackAndAGoodOneIsPromoted() throws Exception {
    String gated = "targetSize: 3, promotion: {policyRef: nodes}";
    site.slipway("sim", "traffic", "--node-label", "os=bad", "--error-rate", "0.3").ok();
    apply(
        template("bad", IMAGE + ", extraPatches: [{machine: {nodeLabels: {os: bad}}}]"),
        web("bad", gated));

    String rollout =
        patiently()
            .until(
                () -> status("web"), status -> status.path("phase").asText().equals("RolledBack"))
            .path("rollout")
            .asText();
    assertThat(
            rest.get("rollouts/" + rollout)
                .at("/status/objectives/0/readings")
                .findValuesAsText("verdict"))
        .contains("Fail");
    site.slipway("sync", "machinepool", "web").ok();
    assertThat(members("web", "instanceTemplate")).containsExactly("v2", "v2", "v2");
    patiently().untilAsserted(() -> assertThat(nodesWith("os=bad")).isEmpty());

    apply(
        template("good", IMAGE + ", extraPatches: [{machine: {nodeLabels: {os: good}}}]"),
        web("good", gated));
    awaitReady("web");
    patiently().untilAsserted(() -> assertThat(nodesWith("os=good")).hasSize(3));
    patiently()
        .untilAsserted(
            () ->
                assertThat(rest.get("rollouts").path("items"))
                    .extracting(each -> each.at("/status/phase").asText())
                    .containsExactlyInAnyOrder("RolledBack", "Promoted"));
  }

  @Test
  @Order(6)
  void membersRestartTogetherAsFarAsThePoolAndTheClusterAllow() throws Exception {
    String policy = "maxUnavailable: {fixed: ";
    apply(
        cluster.replace("  talosVersion:", "  maxUnavailableWorkers: 2\n  talosVersion:"),
        web("good", "targetSize: 3").replace(policy + "0", policy + "3"));
    awaitReady("web");
    List<String> hosts = members("web", "host");
    for (String host : hosts) {
      site.simulate("POST", "/hosts/" + host + "/break/boot", "");
    }
    int before = site.recorded("reboot").size();

    rest.act("machinepools/web", "restart");

    patiently().until(() -> site.recorded("reboot").size() == before + 2);
    assertThat(rest.get("clusters/edge").at("/status/turns")).hasSize(2);
    for (String host : hosts) {
      site.simulate("POST", "/hosts/" + host + "/mend", "");
    }
    patiently().until(() -> site.recorded("reboot").size() == before + 3);
    awaitReady("web");
  }

  private static String template(String name, String fields) {
    return resource("MachineTemplate", name, fields);
  }

  private static String web(String template, String fields) {
    return pool("web", template, WEB + "  " + fields);
  }

  private static String pool(String name, String template, String fields) {
    return resource(
        "MachinePool",
        name,
        "clusterRef: edge, instanceTemplate: %s, waitForInstances: {enabled: true, status: UPDATED}, %s"
            .formatted(template, fields));
  }

  private static String resource(String kind, String name, String fields) {
    return "apiVersion: slipway.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n"
        .formatted(kind, name, fields);
  }

  private Path file(String... documents) throws IOException {
    return Files.writeString(site.folder.resolve("specs.yaml"), String.join("---\n", documents));
  }

  private void apply(String... documents) throws IOException {
    site.slipway("apply", "-f", file(documents).toString()).ok();
  }

  private void killWhen(Callable<Boolean> moment) throws IOException {
    ProcessHandle services = site.process("all-in-one");
    patiently().until(moment);
    services.destroyForcibly();
    services.onExit().join();
  }

  private JsonNode awaitReady(String pool) {
    return patiently()
        .until(
            () -> rest.get("machinepools/" + pool),
            found -> Json.read(found, Resource.class).ready())
        .path("status");
  }

  private JsonNode status(String pool) {
    return rest.get("machinepools/" + pool).path("status");
  }

  private List<String> members(String pool, String field) {
    return status(pool)
        .path("members")
        .valueStream()
        .map(member -> member.path(field).asText())
        .toList();
  }

  private List<String> nodesWith(String label) {
    return site.kubectl("get", "nodes", "-l", label, "-o", "name")
        .ok()
        .lines()
        .map(line -> line.replace("node/", ""))
        .toList();
  }

  private static ConditionFactory patiently() {
    return await().atMost(Site.PATIENCE).pollInterval(Duration.ofMillis(200)).ignoreExceptions();
  }
}
