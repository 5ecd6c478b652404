package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.conformance.Applier;
import dev.slipway.model.conformance.Conformance;
import dev.slipway.servers.FreePorts;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestWatcher;

/**
 * One cluster's whole life, with the talos service killed at each stage. Each test goes on from the
 * last.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterLifeTest {
  private static final String CLUSTER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: edge}
      spec:
        controlPlaneEndpoint: {host: 127.0.0.1, port: %s}
        talosVersion: v1.11.5
        kubernetesVersion: v1.33.6
        talosImage: {url: "http://images.example.com/v1.11.5/openstack-amd64.raw", checksum: "http://images.example.com/sha256sum.txt"}
        deletionProtection: false
        clusterNetwork: {podSubnets: [10.244.0.0/16]}
        controlPlaneConfig: {configPatches: []}
        workerConfig: {configPatches: [{op: add, path: /machine/network/hostname, value: mine}, {op: add, path: /machine/nodeLabels, value: {tier: first}}]}
      """;
  private static final String CONTROL_PLANE = "controlplane";
  private static final String RESOURCES = "/api/v1/namespaces/default/";

  private final HttpClient http = HttpClient.newHttpClient();
  private Site site;
  private String cluster;
  private String gateway;
  private String token;
  private String simulator;
  private boolean onCourse = true;

  @RegisterExtension
  final TestWatcher stopAtTheFirstFailure =
      new TestWatcher() {
        @Override
        public void testFailed(ExtensionContext context, Throwable cause) {
          onCourse = false;
        }
      };

  @BeforeAll
  void bringUp() throws Exception {
    site = new Site();
    site.slipway("up", "--simulate", "5").ok();
    gateway = site.env("SLIPWAY_URL");
    token = site.env("SLIPWAY_TOKEN");
    Properties settings = new Properties();
    settings.load(new StringReader(Files.readString(site.folder.resolve("settings.properties"))));
    simulator = "http://127.0.0.1:" + settings.getProperty("port.simulator");
    cluster = CLUSTER.formatted(FreePorts.next());
  }

  @BeforeEach
  void skipAfterAFailure() {
    assumeTrue(onCourse, "an earlier stage failed");
  }

  @AfterAll
  void down() {
    site.close();
  }

  @Test
  @Order(0)
  void onlyTheFirstNodeIsAskedToBootstrapAfterALostReplyAMovedMarkAndAKill() throws Exception {
    // With its etcd stopped, nothing but its answer to a second call can show what it did.
    simulate("/hosts/host-1/break/etcd");
    simulate("/hosts/host-1/break/reply");
    apply(
        String.join(
            "---\n",
            cluster,
            machine("cp-1", CONTROL_PLANE, 1, true),
            machine("cp-2", CONTROL_PLANE, 2, false),
            machine("cp-3", CONTROL_PLANE, 3, false),
            machine("worker", "worker", 4, false)));
    until(() -> !site.recorded("bootstrap").isEmpty());
    moveMark(1, 2);
    killWhen(() -> true);

    until(() -> call("GET", "clusters/edge").at("/status/initialized").asBoolean());
    assertThat(site.recorded("bootstrap")).containsExactly("host-1");

    moveMark(2, 1);
    simulate("/hosts/host-1/mend");
    awaitReady("clusters/edge");
    site.saveCredentials();
  }

  @Test
  @Order(1)
  void aLiveChangeRebootsNothingAndItsResultsPassTheConformanceKit() throws Exception {
    assertThat(diff("tier: first", "tier: second"))
        .contains("update TalosNode default/worker: change /machine/nodeLabels/tier; no reboot")
        .doesNotContain("cp-1");

    Conformance.of(new Worker())
        .after(
            "a new label",
            () -> {
              call("POST", "machines/worker/actions/suspend");
              until(
                  () ->
                      call("GET", "machines/worker")
                          .at("/status/conditions")
                          .toString()
                          .contains("Suspended"));
              change("tier: first", "tier: second");
            });

    assertThat(nodes("{.metadata.labels.tier}")).containsExactly("second");
    assertThat(site.recorded("reboot")).isEmpty();
  }

  @Test
  @Order(2)
  void aTakenHostnameAndNewSubnetsAreHeldUntilTheyAreReverted() throws Exception {
    apply(machine("twin", "worker", 5, false));
    assertThat(awaitReason("machines/twin", "HostnameTaken"))
        .isEqualTo("Machine worker has the same hostname, mine");
    assertThat(call("GET", "hostclaims/twin").has("spec")).isFalse();
    call("DELETE", "machines/twin");
    until(() -> !call("GET", "machines/twin").has("spec"));

    assertThat(diff("10.244.0.0", "10.245.0.0"))
        .contains("fail EtcdCluster", "cannot take another clusterNetwork");

    change("10.244.0.0", "10.245.0.0");
    awaitReason("clusters/edge", "ChangeNotSupported");
    change("10.245.0.0", "10.244.0.0");
    awaitReady("clusters/edge");
  }

  @Test
  @Order(3)
  void aChangeOfClusterEtcdRebootsControlPlanesOneAtATimeAndStopsAtOneThatStaysAway()
      throws Exception {
    String patch =
        "configPatches: [{op: add, path: /cluster/etcd/extraArgs, value: {election-timeout: '5000'}}]";
    assertThat(
            diff("configPatches: []", patch)
                .lines()
                .filter(line -> line.contains("reboot TalosNode")))
        .hasSize(3)
        .allMatch(
            line ->
                line.contains("/cluster/etcd/extraArgs/election-timeout")
                    && !line.contains("5000"));
    List.of(1, 2, 3).forEach(host -> simulate("/hosts/host-" + host + "/break/boot"));

    change("configPatches: []", patch);
    killWhen(() -> !site.recorded("reboot").isEmpty());
    assertThat(awaitMessage("clusters/edge", "its Talos API does not answer"))
        .contains("come back");
    assertThat(site.recorded("reboot")).hasSize(1);
    List.of(1, 2, 3).forEach(host -> simulate("/hosts/host-" + host + "/mend"));

    awaitReady("clusters/edge");
    assertThat(site.recorded("reboot")).containsExactlyInAnyOrder("host-1", "host-2", "host-3");
    assertThat(nodes("{.spec.unschedulable}")).isEmpty();
  }

  @Test
  @Order(4)
  void anUpgradeStopsAtANodeThatFallsBack() throws Exception {
    site.kubectl("create", "deployment", "web", "--image", "web:1").ok();
    site.kubectl(
            "create",
            "poddisruptionbudget",
            "keep-web",
            "--selector",
            "app=web",
            "--min-available",
            "1")
        .ok();
    assertThat(
            diff("talosVersion: v1.11.5", "talosVersion: v1.12.6")
                .lines()
                .filter(line -> line.contains("upgrade TalosNode")))
        .hasSize(4)
        .allMatch(line -> line.contains("/openstack-installer/"));
    List.of(1, 2, 3).forEach(host -> simulate("/hosts/host-" + host + "/break/fallback"));

    change("talosVersion: v1.11.5", "talosVersion: v1.12.6");

    assertThat(awaitReason("clusters/edge", "UpgradeFellBack"))
        .contains("came back on Talos v1.11.5");
    assertThat(site.recorded("reboot")).hasSize(4);
    assertThat(nodes("{.spec.unschedulable}")).isEmpty();
  }

  @Test
  @Order(5)
  void anUpgradeWaitsForAPodDisruptionBudgetAndNamesIt() throws Exception {
    List.of(1, 2, 3).forEach(host -> simulate("/hosts/host-" + host + "/mend"));
    call(
        "POST",
        "machines/" + site.recorded("reboot").get(3).replace("host", "cp") + "/actions/sync");

    killWhen(() -> site.recorded("reboot").size() > 4);

    assertThat(awaitReason("machines/worker", "DisruptionBudget")).contains("default/keep-web");
    assertThat(site.recorded("reboot")).hasSize(7).doesNotContain("host-4");
  }

  @Test
  @Order(6)
  void anUpgradeCanBeSuspendedAndNodesKeepTheirNames() throws Exception {
    call("POST", "clusters/edge/actions/suspend");
    awaitReason("machines/worker", "ClusterSuspended");
    site.kubectl("delete", "poddisruptionbudget", "keep-web").ok();
    assertThat(nodes("{.spec.unschedulable}")).isEmpty();
    assertThat(site.recorded("reboot")).doesNotContain("host-4");

    call("POST", "clusters/edge/actions/resume");

    awaitReady("clusters/edge");
    assertThat(nodes("{.metadata.name} {.status.nodeInfo.osImage}"))
        .containsExactly(
            "cp-1 Talos (v1.12.6)",
            "cp-2 Talos (v1.12.6)",
            "cp-3 Talos (v1.12.6)",
            "mine Talos (v1.12.6)");
    assertThat(site.talosctl("version", "--json").ok()).contains("openstack");
    assertThat(call("GET", "clusters/edge").at("/status/configShape").asText()).isEqualTo("v1.11");
    assertThat(site.recorded("wipe")).isEmpty();
  }

  @Test
  @Order(7)
  void kubernetesIsUpgradedControlPlanesFirstAndWithNoReboot() throws Exception {
    assertThat(diff("v1.33.6", "v1.35.0"))
        .contains("fail TalosNode default/cp-1: Kubernetes cannot go from v1.33.6 to v1.35.0");

    change("v1.33.6", "v1.34.3");
    killWhen(() -> versions("controlPlaneVersion").contains("v1.34.3"));
    until(() -> versions("kubeletVersion").contains("v1.34.3"));
    assertThat(images("pods", "tier=control-plane", ".spec"))
        .hasSize(9)
        .allMatch(image -> image.endsWith(":v1.34.3"));

    awaitReady("clusters/edge");
    assertThat(nodes("{.status.nodeInfo.kubeletVersion}")).hasSize(4).containsOnly("v1.34.3");
    assertThat(
            images(
                "daemonsets,deployments",
                "k8s-app in (kube-proxy, kube-dns)",
                ".spec.template.spec"))
        .containsExactly(
            "registry.k8s.io/kube-proxy:v1.34.3", "registry.k8s.io/coredns/coredns:v1.13.2");
    assertThat(site.recorded("reboot")).hasSize(8);
  }

  @Test
  @Order(8)
  void aDeadBootstrapNodeIsReplacedByOneThatJoinsAndIsUpgradedBeforeItIsReady() throws Exception {
    simulate("/hosts/host-1/break/hang");
    assertThat(call("GET", "machines/cp-1/diff?delete=true").toString())
        .contains("wipe", "host-1", "if the node answers", "/dev/sdb");

    call("DELETE", "machines/cp-1");
    apply(machine("cp-5", CONTROL_PLANE, 5, true));
    killWhen(() -> site.recorded("wipe").contains("host-1"));

    assertThat(awaitReady("machines/cp-5").at("/status/talosVersion").asText())
        .isEqualTo("v1.12.6");
    awaitReady("clusters/edge");
    site.saveCredentials();
    assertThat(site.readyNodes()).containsExactly("cp-2", "cp-3", "cp-5", "mine");
    assertThat(site.talosctl("etcd", "members").ok())
        .contains("cp-2", "cp-3", "cp-5")
        .doesNotContain("cp-1");
    assertThat(site.recorded("wipe")).containsExactly("host-1");
  }

  @Test
  @Order(9)
  void aControlPlaneWithEtcdStoppedGoesBeforeAHealthyOneWhoseRemovalOutlivesAKillAfterItLeft()
      throws Exception {
    simulate("/hosts/host-3/break/etcd");
    call("DELETE", "machines/cp-5");
    assertThat(awaitReason("machines/cp-5", "QuorumAtRisk")).contains("cp-3");

    call("DELETE", "machines/cp-3");
    killWhen(
        () -> {
          String members = site.talosctl("etcd", "members").out();
          return members.contains("cp-2") && !members.contains("cp-5");
        });

    until(() -> !call("GET", "machines/cp-5").has("spec"));
    assertThat(site.recorded("wipe")).containsExactlyInAnyOrder("host-1", "host-3", "host-5");
    assertThat(site.talosctl("etcd", "members").ok())
        .contains("cp-2")
        .doesNotContain("cp-3", "cp-5");
  }

  @Test
  @Order(10)
  void theClusterEndsWithOneBootstrapNoLostQuorumAndEachHostWipedOnce() throws Exception {
    call("DELETE", "clusters/edge");
    killWhen(() -> site.recorded("wipe").size() > 3);

    until(() -> !call("GET", "clusters/edge").has("spec"));
    assertThat(site.recorded("bootstrap")).containsExactly("host-1");
    assertThat(site.recorded("quorum-lost")).isEmpty();
    assertThat(site.recorded("wipe"))
        .containsExactlyInAnyOrder("host-1", "host-2", "host-3", "host-4", "host-5");
  }

  /**
   * The worker's Machine, with what it makes read from the management cluster and from its Node.
   */
  private final class Worker implements Applier {
    private final ApplyRef node = ApplyRef.of("TalosNode", "talos.dev", "default", "worker");
    private final ApplyRef claim = ApplyRef.of("HostClaim", "slipway.dev", "default", "worker");
    private final ApplyRef config =
        secret(call("GET", "machines/worker").at("/status/bootstrapDataSecretRef/name").asText());

    @Override
    public Map<ApplyRef, String> observe() {
      Map<ApplyRef, String> world = new HashMap<>();
      site.managementKubectl("get", "secrets", "-o", "json")
          .json()
          .path("items")
          .forEach(
              found ->
                  world.put(
                      secret(found.at("/metadata/name").asText()),
                      found.at("/metadata/resourceVersion").asText()));
      world.put(claim, call("GET", "hostclaims/worker").at("/metadata/generation").asText());
      world.put(node, nodes("{.metadata.labels.tier}").toString());
      return world;
    }

    @Override
    public Collection<ApplyRef> plan() {
      return List.of(config, claim, node);
    }

    @Override
    public List<Outcomes> converge() {
      int earlier = results().size();
      call("POST", "machines/worker/actions/resume");
      call("POST", "machines/worker/actions/sync");
      until(
          () -> {
            JsonNode status = call("GET", "machines/worker").path("status");
            List<ApplyResult> results = results();
            return results.size() > earlier
                && status.path("ready").asBoolean()
                && status.path("clusterGeneration").asInt() == 2
                && results
                    .get(results.size() - 1)
                    .id()
                    .equals(status.path("lastResultId").asText());
          });
      return results().stream().skip(earlier).map(ApplyResult::outcomes).toList();
    }

    private List<ApplyResult> results() {
      List<ApplyResult> results = new ArrayList<>();
      call("GET", "machines/worker/results?limit=100")
          .path("items")
          .forEach(result -> results.add(0, Json.read(result, ApplyResult.class)));
      return results;
    }

    private ApplyRef secret(String name) {
      return ApplyRef.of("Secret", null, "default", name);
    }
  }

  private static String machine(String name, String role, int host, boolean bootstrap) {
    return """
        apiVersion: slipway.dev/v1alpha1
        kind: Machine
        metadata: {name: %s}
        spec: {clusterRef: edge, role: %s, bootstrap: %s, bareMetalHostRef: {name: host-%s, namespace: default}}
        """
        .formatted(name, role, bootstrap, host);
  }

  private void moveMark(int from, int to) {
    apply(machine("cp-" + from, CONTROL_PLANE, from, false));
    apply(machine("cp-" + to, CONTROL_PLANE, to, true));
  }

  private String diff(String from, String to) throws IOException {
    Finished diff =
        site.slipway(
            "diff",
            "-f",
            Files.writeString(site.folder.resolve("next.yaml"), cluster.replace(from, to))
                .toString());
    assertThat(diff.exitCode()).as(diff.err()).isOne();
    return diff.out();
  }

  private void change(String from, String to) {
    cluster = cluster.replace(from, to);
    apply(cluster);
  }

  private void apply(String yaml) {
    HttpResponse<String> response = send("POST", gateway + "/api/v1/apply", yaml);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
  }

  /**
   * Kills the services' process with no warning, and returns once the supervisor has a new one up.
   */
  private void killWhen(Callable<Boolean> moment) throws IOException {
    ProcessHandle services = site.process("all-in-one");
    await().atMost(Site.PATIENCE).pollInterval(Duration.ofMillis(20)).until(moment);
    services.destroyForcibly();
    services.onExit().join();
    until(() -> call("GET", "hosts").has("items"));
  }

  private JsonNode awaitReady(String resource) {
    AtomicReference<JsonNode> seen = new AtomicReference<>();
    await()
        .atMost(Site.PATIENCE)
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              seen.set(call("GET", resource));
              assertThat(Json.read(seen.get(), Resource.class).ready())
                  .as("%s", seen.get().path("status"))
                  .isTrue();
            });
    return seen.get();
  }

  private String awaitReason(String resource, String reason) {
    return awaitCondition(resource, "reason", reason);
  }

  private String awaitMessage(String resource, String part) {
    return awaitCondition(resource, "message", part);
  }

  /** Returns the message of the Ready condition, once this field of it holds the text. */
  private String awaitCondition(String resource, String field, String text) {
    AtomicReference<JsonNode> ready = new AtomicReference<>();
    await()
        .atMost(Site.PATIENCE)
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              ready.set(call("GET", resource).at("/status/conditions/0"));
              assertThat(ready.get().path(field).asText()).as("%s", ready.get()).contains(text);
            });
    return ready.get().path("message").asText();
  }

  private static void until(Callable<Boolean> condition) {
    await()
        .atMost(Site.PATIENCE)
        .pollInterval(Duration.ofMillis(200))
        .ignoreExceptions()
        .until(condition);
  }

  private List<String> versions(String field) {
    return call("GET", "machines")
        .path("items")
        .valueStream()
        .map(machine -> machine.path("status").path(field).asText())
        .toList();
  }

  private List<String> nodes(String template) {
    return lines("get", "nodes", "-o", "jsonpath={range .items[*]}" + template + "{'\\n'}{end}");
  }

  private List<String> images(String kinds, String selector, String podSpec) {
    return lines(
        "-n",
        "kube-system",
        "get",
        kinds,
        "-l",
        selector,
        "-o",
        "jsonpath={range .items[*]}{" + podSpec + ".containers[0].image}{'\\n'}{end}");
  }

  private List<String> lines(String... kubectl) {
    return site.kubectl(kubectl).ok().lines().filter(line -> !line.isBlank()).toList();
  }

  private void simulate(String control) {
    assertThat(send("POST", simulator + control, "").statusCode()).isEqualTo(200);
  }

  /** Polling goes over REST, since each start of the CLI costs a JVM. */
  private JsonNode call(String method, String resource) {
    HttpResponse<String> response = send(method, gateway + RESOURCES + resource, "");
    if (response.statusCode() >= 400 && !(method.equals("GET") && response.statusCode() == 404)) {
      throw new IllegalStateException(method + " " + resource + ": " + response.body());
    }
    return Json.read(response.body(), JsonNode.class);
  }

  private HttpResponse<String> send(String method, String url, String body) {
    try {
      return http.send(
          HttpRequest.newBuilder(URI.create(url))
              .timeout(Duration.ofMinutes(1))
              .header("Authorization", "Bearer " + token)
              .header("Content-Type", "application/yaml")
              .method(method, HttpRequest.BodyPublishers.ofString(body))
              .build(),
          HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
