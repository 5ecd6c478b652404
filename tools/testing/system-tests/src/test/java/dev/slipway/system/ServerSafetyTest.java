package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.chaos.site.DatabaseCopy;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.servers.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** What could cost a server or its data, on one cluster. Each test goes on from the last. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ServerSafetyTest {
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
      kind: MachineTemplate
      metadata: {name: v1}
      spec: {}
      """;
  private static final String POOL =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: MachinePool
      metadata: {name: db}
      spec:
        clusterRef: edge
        instanceTemplate: v1
        targetSize: %s
        location: c
        updatePolicy: {replacementMethod: RECREATE}
        waitForInstances: {enabled: true}
      """;
  private static final String WORKER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: worker}
      spec: {clusterRef: edge, role: worker, bareMetalHostRef: {name: host-2, namespace: default}, extraPatches: [%s]}
      """;
  private static final String VOLUME =
      """
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: orders}
      spec:
        local: {path: /var/openebs/local/orders}
        storageClassName: local
        capacity: {storage: 1Gi}
        accessModes: [ReadWriteOnce]
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [db-1]}]}]}}
      ---
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: orders}
      spec: {storageClassName: local, volumeName: orders, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      """;

  private Site site;
  private Rest rest;

  @BeforeAll
  void up() throws Exception {
    site = new Site();
    site.slipway("up", "--simulate", "7").ok();
    rest = new Rest(site);
    // The pool takes the hosts of zone c, and is to begin on host-3.
    site.managementKubectl("label", "--overwrite", "bmh", "host-6", "topology.kubernetes.io/zone=a")
        .ok();
    site.simulate("POST", "/hosts/host-3/break/address", "");
    site.simulate("POST", "/hosts/host-2/break/dhcp", "");
    apply(CLUSTER.formatted(FreePorts.next()), WORKER.formatted(""), POOL.formatted(1));
    awaitReady("clusters/edge");
    awaitReady("machinepools/db");
    site.saveCredentials();
  }

  @AfterAll
  void down() {
    site.close();
  }

  @Test
  @Order(1)
  void aNodeHasItsMachinesNameWhateverDhcpOffersAndWhicheverAddressItPublishes() {
    assertThat(site.readyNodes()).containsExactly("cp", "db-1", "worker");
    assertThat(site.kubectl("get", "node", "db-1", "-o", "wide").ok()).contains("127.255.");
    assertThat(rest.get("machines/db-1").at("/status/nodeName").asText()).isEqualTo("db-1");
  }

  @Test
  @Order(2)
  void aNewImageOverALocalVolumeWaitsForApproval() throws Exception {
    site.kubectl("apply", "-f", file(VOLUME)).ok();
    patiently()
        .until(() -> rest.get("machines/db-1").at("/status/membership/localVolumes").asInt() == 1);

    site.slipway("replace", "machine", "db-1").ok();

    assertThat(awaitReason("machines/db-1", "VolumesAtRisk")).contains("default/orders");
    assertThat(awaitReason("machinepools/db", "WipeNeedsApproval")).contains("default/orders");
    assertThat(site.recorded("wipe")).isEmpty();

    site.slipway("approve", "machine", "db-1").ok();
    patiently().until(() -> site.recorded("wipe").contains("host-3"));
    awaitReady("machinepools/db");
  }

  @Test
  @Order(3)
  void aShrinkOverALocalVolumeWaitsUntilTheVolumeIsGone() throws Exception {
    apply(POOL.formatted(0));

    assertThat(awaitReason("machines/db-1", "VolumesAtRisk")).contains("default/orders");
    assertThat(site.recorded("wipe")).containsExactly("host-3");
    assertThat(site.kubectl("get", "node", "db-1").ok()).doesNotContain("SchedulingDisabled");

    site.kubectl("delete", "-f", file(VOLUME)).ok();
    patiently().until(() -> !site.kubectl("get", "nodes").ok().contains("db-1"));
    assertThat(site.recorded("wipe")).containsExactly("host-3", "host-3");
  }

  @Test
  @Order(4)
  void aNodeIsFollowedToAStaticAddress() throws Exception {
    String address =
        rest.get("machines/worker")
            .at("/status/talosAddress")
            .asText()
            .replaceFirst("\\d+$", "200");

    apply(WORKER.formatted(link("addresses: [" + address + "/8]")));

    assertThat(awaitReady("machines/worker").at("/status/talosAddress").asText())
        .isEqualTo(address);
  }

  @Test
  @Order(5)
  void aNetworkPatchThatCutsTheNodeOffIsTakenBack() throws Exception {
    apply(WORKER.formatted(link("dhcp: false")));

    awaitReason("machines/worker", "NetworkChangeReverted");
    patiently().until(() -> site.readyNodes().contains("worker"));
    assertThat(site.recorded("reboot")).doesNotContain("host-2");
  }

  @Test
  @Order(6)
  void aDatabaseThatGoesBackUnderRunningServicesIsTakenAsARestore() throws Exception {
    for (String host : List.of("host-4", "host-5", "host-7")) {
      site.managementKubectl("label", "--overwrite", "bmh", host, "topology.kubernetes.io/zone=c")
          .ok();
    }
    apply(POOL.formatted(1));
    awaitReady("machinepools/db");
    site.slipway("token", "create", "ci", "--role", "viewer").ok();
    DatabaseCopy copy = DatabaseCopy.take(site.folder);
    site.slipway("token", "revoke", "ci").ok();
    apply(POOL.formatted(4));
    awaitReady("machinepools/db");
    List<String> machines = rest.get("machines").findValuesAsText("uid");
    String record = site.simulate("GET", "/record", "");
    ProcessHandle services = site.process("all-in-one");

    copy.putBack();

    patiently().until(() -> !services.isAlive());
    patiently().until(() -> site.slipway("sync", "machinepool", "db").exitCode() == 0);
    JsonNode pool = awaitReady("machinepools/db");
    assertThat(pool.at("/spec/targetSize").asInt()).isEqualTo(4);
    assertThat(pool.at("/status/available").asInt()).isEqualTo(4);
    assertThat(rest.get("machines").findValuesAsText("uid")).isEqualTo(machines);
    assertThat(site.simulate("GET", "/record", "")).isEqualTo(record);
    assertThat(rest.get("tokens").at("/items/0/suspended").asBoolean())
        .as("the revoked token")
        .isTrue();
    Finished doctor = site.slipway("doctor");
    assertThat(doctor.exitCode()).isOne();
    assertThat(doctor.out())
        .containsPattern("FAULT +database +went back")
        .doesNotContain("no Machine");
  }

  @Test
  @Order(9)
  void aRunningNodeWhoseNodeIsGoneIsWipedOnlyOnceThatIsApproved() throws Exception {
    site.kubectl("delete", "node", "worker").ok();
    rest.delete("machines/worker");

    awaitReason("machines/worker", "NodeNotFound");
    assertThat(site.recorded("wipe")).doesNotContain("host-2");

    site.slipway("approve", "machine", "worker").ok();
    patiently().until(() -> site.recorded("wipe").contains("host-2"));
  }

  @Test
  @Order(10)
  void theDoctorFindsTheHostsOfAPoolThatWasForgotten() {
    site.slipway("delete", "machinepool", "db", "--orphan").ok();

    assertThat(site.slipway("doctor").out()).containsPattern("FAULT +host-3 +runs with no Machine");
  }

  private static String link(String settings) {
    return "{machine: {network: {interfaces: [{interface: eth0, " + settings + "}]}}}";
  }

  private String file(String... documents) throws IOException {
    return Files.writeString(site.folder.resolve("specs.yaml"), String.join("---\n", documents))
        .toString();
  }

  private void apply(String... documents) throws IOException {
    site.slipway("apply", "-f", file(documents)).ok();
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
