package dev.slipway.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.simulator.rack.HostFault;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;

/**
 * A cluster's life on three hosts of a real Metal3. The control plane takes host-1, whose disk
 * fails, and then host-2. A pool that keeps a disk takes host-3. It runs in a network namespace of
 * its own.
 */
record Metal3Scenario(Metal3Stack metal3, RedfishRack rack, HostHistory history, Site site) {
  private static final String HOST =
      """
      apiVersion: v1
      kind: Secret
      metadata: {name: %1$s-bmc}
      stringData: {username: admin, password: simulated}
      ---
      apiVersion: metal3.io/v1alpha1
      kind: BareMetalHost
      metadata: {name: %1$s, labels: {rack: %2$s}}
      spec:
        online: false
        automatedCleaningMode: metadata
        bootMACAddress: "%3$s"
        bmc: {address: "redfish+%4$s", credentialsName: %1$s-bmc}
      """;
  private static final String SPECS =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: edge}
      spec:
        controlPlaneEndpoint: {host: 127.0.0.1, port: %s}
        talosVersion: v1.12.6
        kubernetesVersion: v1.34.3
        talosImage: {url: "%s/v1.12.6/openstack-amd64.raw", checksum: "%s"}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: edge-cp}
      spec:
        clusterRef: edge
        role: controlplane
        bootstrap: true
        hostSelector: {matchExpressions: [{key: rack, operator: NotIn, values: [r3]}]}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: MachineTemplate
      metadata: {name: worker}
      spec:
        hostSelector: {matchExpressions: [{key: rack, operator: In, values: [r3, r4]}]}
        rootDisk: {minSize: 1Ti}
        hostNetwork: {links: [{name: uplink, nics: [eth0, eth1], bond: {mode: 802.3ad}, addressPoolRefs: [rack]}]}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: AddressPool
      metadata: {name: rack}
      spec: {subnet: 127.10.0.0/24, ranges: [127.10.0.20-127.10.0.29], gateway: 127.10.0.1}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: MachinePool
      metadata: {name: web}
      spec:
        clusterRef: edge
        instanceTemplate: worker
        targetSize: 1
        statefulDisks: {sda: true}
      """;
  private static final List<String> REGISTRATION =
      List.of("registering", "inspecting", "preparing", "available");

  /** The argument is the folder for the data and the logs, which stays if this fails. */
  public static void main(String[] arguments) throws Exception {
    NetworkNamespace.requireOnlyLoopback();
    Path folder = Path.of(arguments[0]);
    // A server's threads must not keep a failed run alive, nor its processes outlive a timeout.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              thread.getThreadGroup().uncaughtException(thread, failure);
              System.exit(1);
            });
    Runtime.getRuntime().addShutdownHook(new Thread(() -> ProcessFolder.stopAllUnder(folder)));
    try (Metal3Stack metal3 = new Metal3Stack(folder);
        RedfishRack rack = new RedfishRack(folder.resolve("rack"), 3, metal3.ironic);
        Site site = new Site()) {
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> ProcessFolder.stopAllUnder(site.folder)));
      metal3.start(rack.files);
      try (HostHistory history = new HostHistory(metal3.client)) {
        new Metal3Scenario(metal3, rack, history, site).run();
      }
    }
    System.exit(0);
  }

  private void run() throws IOException {
    register();
    site.slipway("up", "--kubeconfig", metal3.kubernetes.kubeconfigFile().toString()).ok();
    inspectionShowsInTheHosts();
    theWebhookRefusesWhatTheSimulatorRefuses();
    aClusterComesUpPastAHostThatFails();
    theConfigDriveHoldsTheMachinesConfig("host-2", "edge-cp", "/dev/sda");
    theConfigDriveHoldsTheMachinesConfig("host-3", "web-1", "/dev/sdb");
    theStaticNetworkIsInTheConfigAlone();
    onlyAHostWithNoDiskToKeepWasCleaned();
    aHungMemberIsPowerCycled();
    aDeletedPoolLeavesItsHostCleanAndFree();
  }

  private void register() {
    rack.servers.forEach(
        (name, server) -> {
          String mac = rack.rack.view().host(name).hardware().mac();
          String host = HOST.formatted(name, name.replace("host-", "r"), mac, server.address());
          metal3.client.resourceList(host).inNamespace("default").create();
        });
  }

  private void inspectionShowsInTheHosts() {
    for (String name : rack.servers.keySet()) {
      patiently().untilAsserted(() -> assertThat(history.of(name)).isEqualTo(REGISTRATION));
      awaitReady("host", name);
      assertThat(rack.servers.get(name).agent.steps).as("steps before a claim").isEmpty();
    }
    JsonNode host = site.get("host", "host-2").path("status");
    assertThat(host.path("cpus").asInt()).isEqualTo(32);
    assertThat(host.path("addresses").findValuesAsText("address"))
        .containsExactly(rack.rack.view().host("host-2").hardware().address(), "host-2");
    assertThat(host.path("disks").findValuesAsText("name")).containsExactly("/dev/sda", "/dev/sdb");
    assertThat(host.path("disks").findValuesAsText("rotational")).containsExactly("false", "true");
  }

  private void theWebhookRefusesWhatTheSimulatorRefuses() {
    Map.of(
            "{spec: {disablePowerOff: true}}", "power off disabled",
            "{spec: {userData: {name: a, namespace: b}}}", "cross-namespace",
            "{spec: {image: {url: a.raw, checksum: b}}}", "is invalid",
            "{spec: {image: {url: 'http://127.0.0.1/a.raw'}}}", "checksum is required",
            "{spec: {rootDeviceHints: {deviceName: /dev/disk/by-id/a}}}", "by-path",
            "{metadata: {annotations: {reboot.metal3.io/a: hard}}}", "reboot.metal3.io",
            "{spec: {bootMACAddress: '02:00:00:00:00:01'}}", "can not be changed",
            "{spec: {bmc: {address: 'ipmi://127.0.0.1'}}}", "can not be changed")
        .forEach(
            (patch, reason) ->
                assertThatThrownBy(() -> dryRun(patch), patch)
                    .hasMessageContaining("admission webhook")
                    .hasMessageContaining(reason));
  }

  private void aClusterComesUpPastAHostThatFails() throws IOException {
    rack.rack.breakHost("host-1", HostFault.PROVISIONING);
    Path specs = site.folder.resolve("specs.yaml");
    Files.writeString(
        specs, SPECS.formatted(FreePorts.next(), rack.files, Digests.sha256(RedfishRack.FILE)));

    site.slipway("apply", "-f", specs.toString(), "--wait", "--timeout", "5m").ok();
    awaitReady("machine", "web-1");

    site.saveCredentials();
    assertThat(site.readyNodes()).containsExactly("edge-cp", "web-1");
    awaitFree("host-1");
    assertThat(site.get("host", "host-1").toString())
        .contains("HostSetAside", "Input/output error");
    assertThat(history.of("host-1"))
        .endsWith(
            "provisioning",
            "provisioning, provisioning error",
            "deprovisioning, provisioning error",
            "deprovisioning",
            "available");
  }

  private void theConfigDriveHoldsTheMachinesConfig(String host, String machine, String disk) {
    RamdiskAgent.Written written = rack.servers.get(host).agent.written();

    assertThat(written.disk()).isEqualTo(disk);
    assertThat(written.drive().description()).contains("Volume id: config-2");
    assertThat(written.drive().hostname()).isEqualTo(machine);
    // Digests, so that a failure prints no key.
    assertThat(Digests.of(written.drive().userData()))
        .isEqualTo(Digests.of(secretOf(host, "userData")));
  }

  /** Talos would add the links of the drive's network data to those of its config. */
  private void theStaticNetworkIsInTheConfigAlone() {
    ConfigDriveImage drive = rack.servers.get("host-3").agent.written().drive();
    JsonNode links =
        Documents.read(drive.userData()).get(0).content().at("/machine/network/interfaces");
    assertThat(links.toString())
        .contains("802.3ad", "127.10.0.20/24")
        .contains(rack.rack.view().host("host-3").hardware().nics().values());
    assertThat(drive.networkData()).doesNotContain("links");
    assertThat(rack.rack.view().host("host-3").talos().orElseThrow().addresses())
        .containsExactly("127.10.0.20");
  }

  private void onlyAHostWithNoDiskToKeepWasCleaned() {
    assertThat(rack.servers.get("host-2").agent.steps)
        .containsExactly("erase_devices_metadata", "write_image");
    assertThat(rack.servers.get("host-3").agent.steps).containsExactly("write_image");
  }

  private void aHungMemberIsPowerCycled() {
    RedfishServer server = rack.servers.get("host-3");
    server.resets.clear();
    rack.rack.breakHost("host-3", HostFault.HANG);
    patiently().until(() -> !site.readyNodes().contains("web-1"));

    new Rest(site).act("machinepools/web", "restart");

    patiently().until(() -> server.resets.size() == 2);
    patiently().until(() -> site.readyNodes().contains("web-1"));
    awaitReady("machine", "web-1");
    assertThat(server.resets).containsExactly("GracefulShutdown", "On");
    assertThat(history.of("host-3")).endsWith("available", "provisioning", "provisioned");
  }

  private void aDeletedPoolLeavesItsHostCleanAndFree() {
    site.slipway("delete", "machinepool", "web", "--wait", "--timeout", "3m").ok();

    awaitFree("host-3");
    assertThat(history.of("host-3")).endsWith("provisioned", "deprovisioning", "available");
    assertThat(rack.servers.get("host-3").agent.steps)
        .containsExactly("write_image", "erase_devices_metadata");
    assertThat(metal3.host("host-3").at("/metadata/annotations").toString())
        .doesNotContain("slipway");
    assertThat(metal3.client.secrets().inNamespace("default").list().getItems())
        .extracting(secret -> secret.getMetadata().getName())
        .noneMatch(name -> name.startsWith("web-1"));
    assertThat(history.of("host-2")).endsWith("available", "provisioning", "provisioned");
  }

  private void awaitFree(String name) {
    patiently()
        .untilAsserted(
            () -> {
              JsonNode host = metal3.host(name);
              assertThat(host.at("/status/provisioning/state").asText()).isEqualTo("available");
              assertThat(host.path("spec").fieldNames())
                  .toIterable()
                  .doesNotContain(
                      "consumerRef",
                      "image",
                      "userData",
                      "metaData",
                      "networkData",
                      "rootDeviceHints");
              assertThat(rack.servers.get(name).isOn()).isFalse();
            });
  }

  private void awaitReady(String kind, String name) {
    site.slipway("wait", kind, name, "--timeout", "3m").ok();
  }

  private String secretOf(String host, String field) {
    String name = metal3.host(host).path("spec").path(field).path("name").asText();
    Secret secret = metal3.client.secrets().inNamespace("default").withName(name).require();
    return new String(Base64.getDecoder().decode(secret.getData().get(field)), UTF_8);
  }

  private void dryRun(String patch) {
    metal3
        .client
        .genericKubernetesResources("metal3.io/v1alpha1", "BareMetalHost")
        .inNamespace("default")
        .withName("host-1")
        .patch(
            new PatchContext.Builder()
                .withPatchType(PatchType.JSON_MERGE)
                .withDryRun(List.of("All"))
                .build(),
            Json.text(JsonRoute.yaml(patch)));
  }

  private static ConditionFactory patiently() {
    return await().atMost(Site.PATIENCE).pollInterval(Duration.ofSeconds(1));
  }
}
