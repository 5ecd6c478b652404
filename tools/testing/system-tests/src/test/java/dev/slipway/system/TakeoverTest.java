package dev.slipway.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** A cluster that talosctl alone has built becomes Slipway's. Each test goes on from the last. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TakeoverTest {
  private static final List<String> NODES = List.of("cp-1", "cp-2", "worker-1");
  private static final String NEW_CONTROL_PLANE =
      """
    ---
    apiVersion: slipway.dev/v1alpha1
    kind: Machine
    metadata: {name: new-cp}
    spec: {clusterRef: old, role: controlplane, bootstrap: true, hostSelector: {}}
    """;
  private static final String IMAGE =
      "talosImage: {url: 'http://images.example.com/v1.12.6/openstack-amd64.raw', checksum: abc}";
  private static final String ADD_ON =
      """
    ---
    apiVersion: slipway.dev/v1alpha1
    kind: AddonSet
    metadata: {name: storage}
    spec: {clusterRef: old, releases: [{name: storage, repository: "file://%s", chart: openebs, namespace: kube-system}]}
    """;

  private Site site;
  private Rest rest;
  private String specs;
  private String built;

  @BeforeAll
  void buildWithTalosctl() throws Exception {
    site = new Site();
    site.slipway("up", "--simulate", "4").ok();
    rest = new Rest(site);
    site.set(
        "PATH",
        Stream.of(Tool.TALOSCTL, Tool.KUBECTL)
            .map(tool -> Toolchain.standard().find(tool).getParent() + ":")
            .collect(joining("", Site.PRODUCT + "/bin:", System.getenv("PATH"))));
    site.bash(
            Path.of(
                file(
                    "build.sh",
                    "cd \"$SLIPWAY_DIR\" && repo/docs/examples/talosctl-cluster.sh "
                        + FreePorts.next()
                        + " 2 1")))
        .ok();
    // Metal3 forgets one server and leaves it running. It goes on knowing the others.
    site.managementKubectl("annotate", "bmh", "host-1", "baremetalhost.metal3.io/detached=").ok();
    site.managementKubectl("delete", "bmh", "host-1").ok();
    built = record();

    List<String> addresses = Files.readAllLines(site.folder.resolve("addresses"));
    List<String> command =
        new ArrayList<>(List.of("import", "talos", "--secrets", site.folder + "/secrets.yaml"));
    for (int node = 0; node < NODES.size(); node++) {
      command.add(
          "--config=%s=%s/%s.yaml"
              .formatted(
                  addresses.get(node).replaceFirst(".*=", ""), site.folder, NODES.get(node)));
    }
    specs = withInCluster(site.slipway(command.toArray(String[]::new)).ok(), IMAGE);
  }

  @AfterAll
  void down() {
    site.close();
  }

  @Test
  @Order(1)
  void theDiffSaysThatNoNodeChanges() throws Exception {
    String diff = site.slipway("diff", "-f", file("specs.yaml", specs)).out();

    assertThat(diff.lines().filter(line -> line.contains("nothing changes on the node")))
        .as(diff)
        .hasSize(3);
    assertThat(diff.lines().filter(line -> line.startsWith(" ")))
        .allMatch(line -> line.startsWith("  note "));
  }

  @Test
  @Order(2)
  void withWrongSecretsNothingIsTakenOverImagedOrBootstrapped() throws Exception {
    Path other = site.folder.resolve("other.yaml");
    site.talosctl("gen", "secrets", "-o", other.toString()).ok();
    String secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: old-bundle}, stringData: {secrets.yaml: %s}}\n"
            .formatted(Json.text(Files.readString(other)));
    apply(
        "---\n"
            + secret
            + specs
                .substring(specs.indexOf("\n---\n"))
                .replace("role: worker", "role: controlplane")
            + NEW_CONTROL_PLANE);

    awaitReason("machines/old-cp-1", "SecretsMismatch");
    awaitReason("machines/new-cp", "WaitingForTakeover");
    assertThat(awaitReason("clusters/old", "WaitingForExistingEtcd")).contains("old-cp-1");
    assertThat(rest.get("hostclaims").path("items")).isEmpty();
  }

  @Test
  @Order(3)
  void theRightSecretsTakeItOverButNotANodeOfTheOtherRole() throws Exception {
    apply(specs.replace("role: worker", "role: controlplane"));

    assertThat(awaitReason("machines/old-worker-1", "RoleMismatch")).contains("is a worker");
    site.slipway("delete", "machine", "old-worker-1", "--wait").ok();
    awaitReady("clusters/old");
    assertThat(record()).isEqualTo(built);
  }

  @Test
  @Order(4)
  void aNodeThatDiffersFromItsSpecsWaits() throws Exception {
    String differing =
        specs.replace(
            "hostname: old-worker-1", "hostname: old-worker-1\n  - machine: {env: {A: b}}");
    assertThat(site.slipway("diff", "-f", file("specs.yaml", differing)).out())
        .containsPattern("held TalosNode default/old-worker-1: .*/machine/env/A");
    apply(differing);
    assertThat(awaitReason("machines/old-worker-1", "TakeoverNeedsApproval"))
        .contains("/machine/env/A");

    apply(specs);
    awaitReady("machines/old-worker-1");
    awaitReady("clusters/old");

    site.slipway("diff", "-f", file("specs.yaml", specs)).ok();
    assertThat(record()).isEqualTo(built);
    assertThat(nodes("{.metadata.name}"))
        .containsExactly("new-cp", "old-cp-1", "old-cp-2", "old-worker-1");
  }

  @Test
  @Order(5)
  void itIsUpgradedChangedAndBackedUpAndTakesAnAddOn() throws Exception {
    apply(
        withInCluster(specs, "etcdBackup: {schedule: '0 0 1 1 *'}")
                .replace("talosVersion: v1.12", "talosVersion: v1.13.9")
                .replace("kubernetesVersion: v1.34.3", "kubernetesVersion: v1.35.0")
                .replace(
                    "hostname: old-worker-1",
                    "hostname: old-worker-1\n  - machine: {nodeLabels: {rack: b}}")
            + ADD_ON.formatted(Site.CHECKOUT.resolve("docs/examples/charts")));

    JsonNode cluster = awaitReady("clusters/old");
    assertThat(cluster.at("/status/talosVersion").asText()).isEqualTo("v1.13.9");
    assertThat(nodes("{.status.nodeInfo.kubeletVersion}")).containsOnly("v1.35.0");
    assertThat(nodes("{.metadata.name}={.metadata.labels.rack}")).contains("old-worker-1=b");
    assertThat(site.recorded("reboot"))
        .containsExactlyInAnyOrder("host-1", "host-2", "host-3", "host-4");
    assertThat(site.recorded("bootstrap")).containsExactly("host-1");
    assertThat(site.recorded("quorum-lost")).isEmpty();
    patiently()
        .until(
            () -> rest.get("clusters/old").findValuesAsText("reason").contains("SnapshotStored"));
    awaitReady("addonsets/storage");
  }

  @Test
  @Order(6)
  void anExistingNodeIsResetOnlyOnceThatIsApproved() throws Exception {
    rest.delete("machines/old-worker-1");
    awaitReason("machines/old-worker-1", "ResetNeedsApproval");
    assertThat(site.recorded("wipe")).isEmpty();
    assertThat(nodes("{.metadata.name}={.spec.unschedulable}")).contains("old-worker-1=");

    site.slipway("approve", "machine", "old-worker-1").ok();

    patiently()
        .until(() -> !rest.get("machines").findValuesAsText("name").contains("old-worker-1"));
    patiently().until(() -> site.recorded("wipe").equals(List.of("host-3")));
    assertThat(nodes("{.metadata.name}")).doesNotContain("old-worker-1");
  }

  private static String withInCluster(String specs, String field) {
    return specs.replace("\n  secretsRef:", "\n  " + field + "\n  secretsRef:");
  }

  private String record() throws IOException, InterruptedException {
    return site.simulate("GET", "/record", "");
  }

  private List<String> nodes(String fields) throws IOException {
    if (!Files.exists(site.folder.resolve("edge.kubeconfig"))) {
      file("edge.kubeconfig", site.slipway("kubeconfig", "old").ok());
    }
    return site.kubectl(
            "get", "nodes", "-o", "jsonpath={range .items[*]}" + fields + "{'\\n'}{end}")
        .ok()
        .lines()
        .toList();
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(site.folder.resolve(name), text).toString();
  }

  private void apply(String text) throws IOException {
    site.slipway("apply", "-f", file("specs.yaml", text)).ok();
  }

  private JsonNode awaitReady(String resource) {
    return patiently()
        .until(() -> rest.get(resource), found -> Json.read(found, Resource.class).ready());
  }

  /** Returns the message of the Ready condition. */
  private String awaitReason(String resource, String reason) {
    return patiently()
        .until(
            () -> rest.get(resource).at("/status/conditions/0"),
            ready -> ready.path("reason").asText().equals(reason))
        .path("message")
        .asText();
  }

  private static ConditionFactory patiently() {
    return await().atMost(Site.PATIENCE).pollInterval(Duration.ofMillis(200)).ignoreExceptions();
  }
}
