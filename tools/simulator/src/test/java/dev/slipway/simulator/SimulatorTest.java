package dev.slipway.simulator;

import static dev.slipway.simulator.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.CertificateRequest.Usage;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.process.ProcessId;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.support.KubeHelpers;
import dev.slipway.simulator.support.PlainJson;
import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosConnector;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.api.TalosFailure;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * One cluster's life, from bare hosts on. Each test builds on those before it, because a bring-up
 * takes seconds.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SimulatorTest {
  private static final Duration DAY = Duration.ofDays(1);

  private Site site;
  private String controlPlane;
  private String worker;
  private CertificateAuthority authority;
  private KubernetesClient cluster;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    site = new Site(folder);
    site.start(5);
    Site.Output generated =
        site.talosctl(
            "gen",
            "config",
            "edge",
            "https://127.0.0.1:" + FreePorts.next(),
            "--kubernetes-version",
            "1.34.3",
            "--with-docs=false",
            "--with-examples=false",
            "--config-patch",
            "{cluster: {network: {cni: {name: none}}}}");
    assertThat(generated.exit()).as(generated.text()).isZero();
    controlPlane = Files.readString(folder.resolve("controlplane.yaml"));
    worker = Files.readString(folder.resolve("worker.yaml"));
    authority = ParsedConfig.parse(controlPlane).authority("/machine/ca");
    site.awaitState("host-5", "available");
  }

  @AfterAll
  void stop() throws Exception {
    if (cluster != null) {
      cluster.close();
    }
    site.close();
    System.out.print(Files.readString(site.log()));
  }

  /** Leaves the real definition in place, so that all that follows is checked against it too. */
  @Test
  @Order(1)
  void hostsLoseNoFieldUnderMetal3sOwnDefinition() throws Exception {
    String corpus = System.getenv("SLIPWAY_CORPUS");
    assumeTrue(corpus != null, "SLIPWAY_CORPUS is not set");
    JsonNode before = site.host("host-5");

    site.metal3
        .resource(
            site.metal3
                .getKubernetesSerialization()
                .unmarshal(
                    Files.readString(Path.of(corpus, "metal3", "metal3.io_baremetalhosts.yaml")),
                    CustomResourceDefinition.class))
        .update();

    eventually(
        () ->
            assertThatThrownBy(() -> site.patch("host-4", "{\"spec\": {\"bootMode\": \"none\"}}"))
                .hasMessageContaining("bootMode"));
    assertThat(site.host("host-5").get("spec")).isEqualTo(before.get("spec"));
    assertThat(site.host("host-5").get("status")).isEqualTo(before.get("status"));
  }

  @Test
  @Order(1)
  void metal3sWebhookRulesHold() {
    Map.of(
            "{'spec': {'disablePowerOff': true}}", "disablePowerOff",
            "{'spec': {'userData': {'name': 'a', 'namespace': 'b'}}}", "host's namespace",
            "{'spec': {'image': {'url': 'a.raw', 'checksum': 'b'}}}", "not a URL",
            "{'spec': {'image': {'url': 'http://example.com/a.raw'}}}", "checksum is required",
            "{'spec': {'rootDeviceHints': {'deviceName': '/dev/disk/by-id/a'}}}", "by-path",
            "{'metadata': {'annotations': {'reboot.metal3.io/a': 'hard'}}}", "reboot annotation",
            "{'spec': {'bootMACAddress': '02:00:00:00:00:01'}}", "cannot change",
            "{'spec': {'bmc': {'address': 'ipmi://127.0.0.1'}}}", "registering or detached")
        .forEach(
            (patch, reason) ->
                eventually(
                    () ->
                        assertThatThrownBy(() -> site.dryRun("host-5", patch.replace('\'', '"')))
                            .hasMessageContaining(reason)));
    site.dryRun(
        "host-5",
        """
        {"metadata": {"annotations": {"reboot.metal3.io": "{\\"mode\\":\\"hard\\"}"}},
         "spec": {"online": true, "disablePowerOff": true, "externallyProvisioned": true,
                  "userData": {"name": "a", "namespace": "default"},
                  "image": {"url": "http://example.com/a.iso", "format": "live-iso"}}}""");
  }

  @Test
  @Order(2)
  void aWorkerAnswersOnlyOnceAControlPlaneHasSignedItsCertificate() throws Exception {
    site.provision("host-4", worker, "worker-1");
    eventually(() -> assertThat(site.call("GET", "/hosts", "").body()).contains("worker-1"));
    assertThat(failure(() -> on("host-4", TalosClient::version)))
        .isEqualTo(TalosFailure.UNREACHABLE);

    site.provision("host-1", controlPlane, "cp-1");
    site.provision("host-2", controlPlane, "cp-2");

    eventually(() -> assertThat(on("host-4", TalosClient::version)).isEqualTo("v1.12.6"));
    assertThat(failure(() -> on("host-4", TalosClient::bootstrap)))
        .isEqualTo(TalosFailure.NOT_READY);
    assertThat(failure(() -> on("host-4", TalosClient::kubeconfig)))
        .isEqualTo(TalosFailure.UNSUPPORTED);
  }

  @Test
  @Order(3)
  void aNodeIsBootstrappedOnceAndTheOthersJoin() throws Exception {
    eventually(
        () ->
            assertThat(on("host-1", TalosClient::services))
                .contains(new NodeService("etcd", "Preparing", false)));

    assertThat(on("host-1", TalosClient::bootstrap)).isEqualTo(TalosClient.Bootstrapped.NOW);
    assertThat(on("host-1", TalosClient::bootstrap)).isEqualTo(TalosClient.Bootstrapped.BEFORE);

    eventually(
        () ->
            assertThat(on("host-2", TalosClient::etcdMembers))
                .extracting(EtcdMember::hostname)
                .containsExactly("cp-1", "cp-2"));
    assertThat(on("host-2", TalosClient::bootstrap)).isEqualTo(TalosClient.Bootstrapped.BEFORE);
    assertThat(site.record()).containsExactly("bootstrap host-1");
  }

  @Test
  @Order(4)
  void talosctlReachesAWorkerThroughAControlPlaneButNotTheOtherWayRound() throws Exception {
    String first = site.address("host-1");
    String fourth = site.address("host-4");

    assertThat(site.talosctl("version", "-e", first, "-n", fourth).text())
        .containsPattern("(?s)Server:.*NODE: +" + fourth + "\\s+Tag: +v1.12.6.*RBAC");
    assertThat(site.talosctl("version", "-e", fourth, "-n", first).text())
        .contains("no request forwarding");
    assertThat(site.talosctl("etcd", "members", "-e", first, "-n", first).text())
        .contains("cp-1", "cp-2");
    assertThat(site.talosctl("services", "-e", first, "-n", first).text())
        .containsPattern("etcd +Running +OK");
    assertThat(site.talosctl("memory", "-e", first, "-n", first).text()).contains("Unimplemented");
  }

  @Test
  @Order(5)
  void aWrongCertificateOrRoleIsRefused() {
    CertificateAuthority stranger =
        CertificateAuthority.create(
            Subject.organization("talos"), KeyType.ED25519, DAY, Clock.systemUTC());
    TalosConnector reader = connector(authority, "os:reader", Usage.CLIENT);

    // The node's alert races with the closing of the connection, so either may be seen.
    for (TalosConnector wrong :
        List.of(
            connector(stranger, "os:admin", Usage.CLIENT),
            connector(authority, "os:admin", Usage.CLIENT, Usage.SERVER))) {
      assertThat(failure(() -> as(wrong, "host-1", TalosClient::version)))
          .isIn(TalosFailure.CLIENT_REJECTED, TalosFailure.UNREACHABLE);
    }
    assertThat(
            failure(
                () ->
                    as(
                        new TalosConnector(
                            stranger.credential().certificate(),
                            issue(authority, "os:admin", Usage.CLIENT)),
                        "host-1",
                        TalosClient::version)))
        .isEqualTo(TalosFailure.UNTRUSTED_NODE);
    assertThat(as(reader, "host-1", TalosClient::version)).isEqualTo("v1.12.6");
    assertThat(failure(() -> as(reader, "host-1", TalosClient::kubeconfig)))
        .isEqualTo(TalosFailure.NOT_PERMITTED);
  }

  @Test
  @Order(6)
  void aNodeWithNoUserDataWaitsInMaintenanceModeForAGoodConfig() throws Exception {
    String bad = worker.replace("    type: worker", "    type: worker\n    misspelt: true");
    site.provision("host-5", "", "worker-2");
    eventually(
        () ->
            assertThat(failure(() -> on("host-5", TalosClient::version)))
                .isEqualTo(TalosFailure.UNTRUSTED_NODE));

    try (TalosClient node = TalosClient.connectUnverified(site.address("host-5"), Site.PATIENCE)) {
      assertThat(failure(node::version)).isEqualTo(TalosFailure.UNSUPPORTED);
      assertThat(failure(() -> node.applyConfiguration(bad, ApplyMode.AUTO)))
          .isEqualTo(TalosFailure.INVALID);
      node.applyConfiguration(worker, ApplyMode.AUTO);
    }

    eventually(() -> assertThat(on("host-5", TalosClient::version)).isEqualTo("v1.12.6"));
  }

  @Test
  @Order(7)
  void nodesAreReadyAndPodsStartOnlyOnceACniRuns() {
    cluster = KubeHelpers.client(Config.fromKubeconfig(on("host-1", TalosClient::kubeconfig)));
    eventually(
        () ->
            assertThat(readiness())
                .isEqualTo(
                    Map.of(
                        "cp-1",
                        "False",
                        "cp-2",
                        "False",
                        "worker-1",
                        "False",
                        "worker-2",
                        "False")));
    KubeHelpers.manifests(cluster, getClass(), "workloads.yaml")
        .forEach(object -> cluster.resource(object).create());
    KubeHelpers.manifests(cluster, getClass(), "tigera.yaml")
        .forEach(object -> cluster.resource(object).create());
    eventually(() -> assertThat(readyReplicas("kube-system", "tigera-operator")).isOne());
    assertThat(readyReplicas("default", "web")).isZero();

    eventually(
        () ->
            assertThat(
                    cluster.raw(
                        "/apis/operator.tigera.io/v1/installations",
                        "POST",
                        "{\"apiVersion\": \"operator.tigera.io/v1\", \"kind\": \"Installation\", \"metadata\": {\"name\": \"default\"}}"))
                .isNotNull());

    eventually(() -> assertThat(readiness().values()).hasSize(4).containsOnly("True"));
    eventually(() -> assertThat(readyReplicas("calico-system", "calico-kube-controllers")).isOne());
    eventually(() -> assertThat(readyReplicas("default", "web")).isOne());
    eventually(
        () ->
            assertThat(
                    cluster
                        .batch()
                        .v1()
                        .jobs()
                        .withName("migrate")
                        .get()
                        .getStatus()
                        .getSucceeded())
                .isOne());
    assertThat(readyReplicas("default", "stuck")).isZero();
    assertThat(webPod().getStatus().getPodIP()).startsWith("10.244.");
    assertThat(webPod().getSpec().getNodeName()).startsWith("worker-");
  }

  @Test
  @Order(8)
  void podSecurityOfTheConfigIsEnforced() {
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .withName("host-network")
            .endMetadata()
            .withNewSpec()
            .withHostNetwork(true)
            .addNewContainer()
            .withName("main")
            .withImage("web:1.0")
            .endContainer()
            .endSpec()
            .build();

    assertThatThrownBy(() -> cluster.resource(pod).create())
        .hasMessageContaining("violates PodSecurity \"baseline");
  }

  @Test
  @Order(9)
  void aDeletedPodGoesAndItsSuccessorReportsTheTrafficThatWasSet() throws Exception {
    Pod old = webPod();
    cluster.resource(old).delete();
    eventually(() -> assertThat(cluster.resource(old).get()).isNull());

    assertThat(
            site.call(
                    "PUT",
                    "/traffic",
                    "{\"namespace\": \"default\", \"workload\": \"web\", \"errorRate\": 2}")
                .body())
        .contains("errorRate must be from 0 to 1");
    assertThat(
            site.call(
                    "PUT",
                    "/traffic",
                    "{\"namespace\": \"default\", \"workload\": \"web\", \"errorRate\": 0.5}")
                .statusCode())
        .isEqualTo(200);

    String path =
        PlainJson.MAPPER
            .readTree(site.call("GET", "/targets", "").body())
            .at("/0/labels/__metrics_path__")
            .asText();
    eventually(
        () ->
            assertThat(site.call("GET", path, "").body())
                .containsPattern(
                    "http_requests_total\\{namespace=\"default\",pod=\""
                        + webPod().getMetadata().getName()
                        + "\".*code=\"500\"")
                .doesNotContain("stuck"));
  }

  @Test
  @Order(10)
  void aConfigChangeRebootsOnlyIfItMust() throws Exception {
    String labelled =
        worker.replace("    type: worker", "    type: worker\n    nodeLabels: {tier: web}");
    String withEnv =
        worker.replace("    type: worker", "    type: worker\n    env: {GRPC_TRACE: api}");

    assertThat(
            this.<ApplyMode>on("host-4", node -> node.applyConfiguration(labelled, ApplyMode.AUTO)))
        .isEqualTo(ApplyMode.NO_REBOOT);
    eventually(
        () -> assertThat(node("worker-1").getMetadata().getLabels()).containsEntry("tier", "web"));
    String bootId = node("worker-1").getStatus().getNodeInfo().getBootID();
    assertThat(
            failure(
                () -> on("host-4", node -> node.applyConfiguration(withEnv, ApplyMode.NO_REBOOT))))
        .isEqualTo(TalosFailure.NEEDS_REBOOT);
    assertThat(
            this.<ApplyMode>on("host-4", node -> node.applyConfiguration(withEnv, ApplyMode.AUTO)))
        .isEqualTo(ApplyMode.REBOOT);

    eventually(
        () ->
            assertThat(node("worker-1").getStatus().getNodeInfo().getBootID())
                .isNotEqualTo(bootId));
    eventually(() -> assertThat(readiness()).containsEntry("worker-1", "True"));
    assertThat(node("worker-1").getMetadata().getLabels()).doesNotContainKey("tier");
    assertThat(site.record()).containsExactly("bootstrap host-1", "reboot host-4");
  }

  @Test
  @Order(10)
  void aControlPlaneShowsItsProgramsAsMirrorPodsAndItsBootInItsNode() {
    eventually(
        () ->
            assertThat(
                    cluster
                        .pods()
                        .inNamespace("kube-system")
                        .withName("kube-apiserver-cp-1")
                        .get()
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getImage())
                .isEqualTo("registry.k8s.io/kube-apiserver:v1.34.3"));
    assertThat(node("cp-1").getStatus().getNodeInfo().getBootID())
        .isEqualTo(on("host-1", TalosClient::bootId));
  }

  @Test
  @Order(10)
  void aSlowCallThatIsGivenUpAchievesNothingAndAnUpgradePullsForItself() throws Exception {
    String installer = "example.com/openstack-installer:v1.12.7";
    List<String> record = site.record();
    assertThat(site.call("PUT", "/delays", "{\"scale\": -1}").body()).contains("from 0 to 10");
    assertThat(
            failure(() -> briefly("host-4", node -> node.pullImage(installer + "-no-such-image"))))
        .isEqualTo(TalosFailure.NOT_FOUND);
    site.call("PUT", "/delays", "{\"scale\": 1}");
    var pull =
        CompletableFuture.runAsync(() -> briefly("host-4", node -> node.pullImage(installer)));

    assertThatThrownBy(() -> briefly("host-2", TalosClient::leaveEtcd))
        .isInstanceOf(TalosException.class);
    site.call("POST", "/hosts/host-4/break/registry", "");
    site.call("PUT", "/delays", "{}");
    assertThatThrownBy(() -> briefly("host-4", node -> node.upgrade(installer)))
        .isInstanceOf(TalosException.class);
    assertThat(pull).isNotDone();
    site.call("POST", "/hosts/host-4/mend", "");
    assertThat(pull).succeedsWithin(Site.PATIENCE);

    site.call("PUT", "/hosts/host-4/delays", "{\"pullSeconds\": 600}");
    briefly("host-4", node -> node.pullImage(installer));
    assertThatThrownBy(() -> briefly("host-4", node -> node.upgrade(installer)))
        .isInstanceOf(TalosException.class);
    assertThat(on("host-1", TalosClient::etcdMembers)).hasSize(2);
    assertThat(site.record()).isEqualTo(record);
  }

  @Test
  @Order(11)
  void afterAKillTheClusterIsAdoptedAndMoreHostsCanBeAdded() throws Exception {
    List<ProcessId> children = site.children();
    List<String> record = site.record();

    site.kill();
    site.start(6);

    assertThat(on("host-1", TalosClient::etcdMembers)).hasSize(2);
    cluster.apps().deployments().withName("web").scale(2);
    eventually(() -> assertThat(readyReplicas("default", "web")).isEqualTo(2));
    site.awaitState("host-6", "available");
    assertThat(site.children()).hasSize(4).containsExactlyInAnyOrderElementsOf(children);
    assertThat(site.record()).isEqualTo(record);
  }

  @Test
  @Order(12)
  void sigtermLeavesNoProcessAndTheNextStartBringsTheClusterBack() throws Exception {
    List<ProcessId> children = site.children();
    List<String> record = site.record();

    site.stop();
    assertThat(children).noneMatch(ProcessId::isAlive);
    site.start(6);

    eventually(() -> assertThat(readiness().values()).hasSize(4).containsOnly("True"));
    assertThat(site.record()).isEqualTo(record);
  }

  @Test
  @Order(13)
  void metal3RebootsByAnnotationAndCleansWhenTheImageIsRemoved() throws Exception {
    site.patch("host-5", "{\"metadata\": {\"annotations\": {\"reboot.metal3.io\": \"\"}}}");
    eventually(() -> assertThat(site.record()).endsWith("reboot host-5"));
    assertThat(site.host("host-5").at("/metadata/annotations").has("reboot.metal3.io")).isFalse();

    assertThat(site.call("PUT", "/hosts/host-5/disks/sdb", "ledger").body()).contains("ledger");
    site.call("PUT", "/hosts/host-5/delays", "{\"cleaningSeconds\": 600}");
    site.patch("host-5", "{\"spec\": {\"image\": null, \"online\": false}}");
    site.awaitState("host-5", "deprovisioning");
    eventually(() -> assertThat(site.call("GET", "/hosts", "").body()).doesNotContain("worker-2"));
    assertThat(site.record()).endsWith("reboot host-5");
    site.call("POST", "/hosts/host-5/mend", "");

    site.awaitState("host-5", "available");
    assertThat(site.record()).endsWith("reboot host-5", "data-erased host-5", "wipe host-5");
    assertThat(site.call("GET", "/hosts", "").body()).doesNotContain("ledger");
    eventually(() -> assertThat(readiness()).containsEntry("worker-2", "Unknown"));
  }

  @Test
  @Order(14)
  void withoutQuorumKubernetesStopsAndAnotherControlPlaneCanFoundASecondCluster() throws Exception {
    assertThat(site.call("POST", "/hosts/host-2/break", "").statusCode()).isEqualTo(200);
    site.call("PUT", "/hosts/host-3/delays", "{\"deploymentSeconds\": 1}");
    site.provision("host-3", controlPlane, "cp-3");

    eventually(() -> assertThat(site.children()).isEmpty());
    assertThatThrownBy(this::readiness).isInstanceOf(KubernetesClientException.class);
    eventually(
        () ->
            assertThat(on("host-3", TalosClient::bootstrap))
                .isEqualTo(TalosClient.Bootstrapped.NOW));

    assertThat(on("host-3", TalosClient::etcdMembers))
        .extracting(EtcdMember::hostname)
        .containsExactly("cp-3");
    assertThat(site.record()).endsWith("quorum-lost host-2", "bootstrap host-3");
  }

  @Test
  @Order(15)
  void sigtermInTheMiddleOfAClustersStartLeavesNoProcessAndNoSecretWasLogged() throws Exception {
    eventually(() -> assertThat(site.children()).isNotEmpty());

    site.stop();

    assertThat(site.children()).isEmpty();
    assertThat(Files.readString(site.log()))
        .doesNotContain(
            ParsedConfig.parse(worker).string("/machine/token", ""), "LS0t", "PRIVATE KEY");
  }

  private <T> T on(String host, Function<TalosClient, T> call) {
    return as(connector(authority, "os:admin", Usage.CLIENT), host, call);
  }

  private void briefly(String host, Consumer<TalosClient> call) {
    TalosConnector admin = connector(authority, "os:admin", Usage.CLIENT);
    try (TalosClient client = admin.connect(site.address(host), Duration.ofSeconds(1))) {
      call.accept(client);
    }
  }

  private <T> T as(TalosConnector connector, String host, Function<TalosClient, T> call) {
    try (TalosClient client = connector.connect(site.address(host), Duration.ofSeconds(10))) {
      return call.apply(client);
    }
  }

  private TalosConnector connector(CertificateAuthority issuer, String role, Usage... usages) {
    return new TalosConnector(authority.credential().certificate(), issue(issuer, role, usages));
  }

  private static Credential issue(CertificateAuthority issuer, String role, Usage... usages) {
    return issuer.issue(
        new CertificateRequest(
            Subject.organization(role), List.of(), Set.of(usages), KeyType.ED25519, DAY),
        Clock.systemUTC());
  }

  private static TalosFailure failure(ThrowingCallable call) {
    TalosException error = catchThrowableOfType(TalosException.class, call);
    assertThat(error).isNotNull();
    return error.failure();
  }

  private Map<String, String> readiness() {
    return cluster.nodes().list().getItems().stream()
        .collect(
            Collectors.toMap(
                node -> node.getMetadata().getName(),
                node ->
                    node.getStatus().getConditions().stream()
                        .filter(each -> each.getType().equals("Ready"))
                        .findFirst()
                        .orElseThrow()
                        .getStatus()));
  }

  private Node node(String name) {
    return cluster.nodes().withName(name).get();
  }

  private Pod webPod() {
    return cluster.pods().withLabel("app", "web").list().getItems().get(0);
  }

  private int readyReplicas(String namespace, String name) {
    return Objects.requireNonNullElse(
        cluster
            .apps()
            .deployments()
            .inNamespace(namespace)
            .withName(name)
            .get()
            .getStatus()
            .getReadyReplicas(),
        0);
  }
}
