package dev.slipway.inventory.claim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.inventory.address.AddressPoolController;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Json;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.network.AddressPoolSpec;
import dev.slipway.model.kinds.network.AddressPoolStatus;
import dev.slipway.model.kinds.network.HostNetwork;
import dev.slipway.model.kinds.network.NetworkAssignment;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.network.NodeNetwork;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Claims with addresses, on a real API server. The tests stand in for talos and for Metal3. */
class AddressLeasesTest {
  private static final String STORE = "slipway-addresses";
  private static final NetworkRequest BONDED =
      request("{name: up, nics: [eno1, eno2], bond: {mode: 802.3ad}, addressPoolRefs: [rack]}");

  private static ThrowawayKubernetes kubernetes;
  private static KubernetesClient client;
  private static ManagementCluster management;
  private static HostCache cache;
  private static HostCache otherCache;

  private final String rack = "n" + UUID.randomUUID();
  private final TestResources resources = new TestResources();
  private final HostBinder binder = new HostBinder(management, cache);
  private final AddressPoolController pools = new AddressPoolController(management, cache);
  private int hosts;

  @BeforeAll
  static void start() {
    kubernetes = ThrowawayKubernetes.start();
    client =
        new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(kubernetes.kubeconfig()))
            .build();
    client.resource(HostFixtures.CRD).create();
    patiently().until(() -> client.raw("/apis/metal3.io/v1alpha1/baremetalhosts") != null);
    management = new ManagementCluster(client);
    cache = runningCache();
    otherCache = runningCache();
  }

  @AfterAll
  static void stop() {
    cache.close();
    otherCache.close();
    client.close();
    kubernetes.close();
  }

  @BeforeEach
  void createNamespace() {
    client
        .resource(new NamespaceBuilder().withNewMetadata().withName(rack).endMetadata().build())
        .create();
    offer("192.0.2.1-192.0.2.99");
  }

  @Test
  void racingInstancesThatDieAndForgetNeverGiveOneAddressTwice() throws Exception {
    IntStream.range(0, 16).forEach(unused -> register(2));
    List<HostBinder> instances =
        List.of(binder, new HostBinder(management, otherCache), new HostBinder(management, cache));
    List<Callable<String>> racers = new ArrayList<>();
    for (int number = 0; number < 12; number++) {
      var claim = claim("m" + number, BONDED);
      Random random = new Random(number);
      racers.add(
          () -> {
            Set<String> seen = new HashSet<>();
            for (int round = 0; round < 4; round++) {
              HostBinder instance = instances.get(random.nextInt(instances.size()));
              // The run's writes land, and its status and progress do not.
              assertThatThrownBy(() -> claim.run(run -> dieAfter(instance.bind(run))))
                  .isInstanceOf(Killed.class);
              seen.add(addressOf(claim, instance));
              awaitCaches(claim.stored().details().orElseThrow().hostRef().name());
              claim.restoreProgress(null);
            }
            assertThat(seen).hasSize(1);
            return seen.iterator().next();
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(racers.size());
    List<String> addresses = new ArrayList<>();
    try {
      for (Future<String> racer : threads.invokeAll(racers)) {
        addresses.add(racer.get());
      }
    } finally {
      threads.shutdownNow();
    }

    assertThat(addresses).doesNotHaveDuplicates();
    assertThat(poolStatus().holders()).containsOnlyKeys(addresses);
  }

  @Test
  void anOlderDatabaseAndAnOlderOrLostStoreGiveNoRunningNodesAddressAway() {
    IntStream.range(0, 4).forEach(unused -> register(2));
    String first = addressOf(claim("a", BONDED), binder);
    Secret backup = management.secret(rack, STORE).orElseThrow();
    String second = addressOf(claim("b", BONDED), binder);
    awaitCaches("h0", "h1");
    resources.remove(Kinds.HOST_CLAIM.key(rack, "b"));

    backup.getMetadata().setResourceVersion(null);
    client.resource(backup).update();
    String third = addressOf(claim("c", BONDED), binder);
    awaitCaches("h2");
    client.secrets().inNamespace(rack).withName(STORE).delete();
    String fourth = addressOf(claim("d", BONDED), binder);

    assertThat(List.of(first, second, third, fourth)).doesNotHaveDuplicates();
    assertThat(addressOf(claim("b", BONDED), binder)).as("b, applied again").isEqualTo(second);
  }

  @Test
  void aHostWithoutTheNicsIsPassedOverAndNoneIsImagedBeforeItsConfigFits() {
    String narrow = register(1);
    var claim = claim("m", BONDED);
    assertThat(claim.run(binder::bind).readiness().message())
        .contains("1 without the NICs of hostNetwork");
    String wide = register(2);

    assertThat(claim.run(binder::bind).readiness().reason()).isEqualTo("WaitingForConfig");
    assertThat(stored(narrow).path("spec").has("consumerRef")).isFalse();
    NodeNetwork assigned = assignment(claim).network();
    configure(
        claim, BONDED.with(new NodeNetwork(assigned.links(), List.of("192.0.2.53")), List.of()));
    assertThat(claim.run(binder::bind).readiness().reason()).isEqualTo("WaitingForConfig");
    assertThat(stored(wide).path("spec").has("image")).isFalse();

    configure(claim, BONDED.with(assigned, List.of()));
    assertThat(claim.run(binder::bind).readiness().reason()).isEqualTo("Provisioning");
    assertThat(stored(wide).at("/spec/userData/name").asText()).isEqualTo("config");
  }

  @Test
  void aReservedHostStillGetsTheRootDiskThatWasAskedFor() {
    String host = register(2);
    edit(
        host,
        status -> {
          status
              .withArray("/hardware/storage")
              .addObject()
              .put("name", "/dev/sda")
              .put("wwn", "0x1")
              .put("sizeBytes", 200L << 30);
          status
              .withArray("/hardware/storage")
              .addObject()
              .put("name", "/dev/sdb")
              .put("wwn", "0x2")
              .put("sizeBytes", 2L << 40);
        });
    var claim = claim("m", BONDED);
    Runnable onTheLargeDisk =
        () -> {
          ObjectNode spec = (ObjectNode) Json.tree(claim.stored().spec());
          spec.putObject("rootDisk").put("minSize", "1Ti");
          claim.edit(Json.read(spec, HostClaimSpec.class));
        };
    onTheLargeDisk.run();
    assertThat(claim.run(binder::bind).readiness().reason()).isEqualTo("WaitingForConfig");
    awaitCaches(host);

    configure(claim, BONDED.with(assignment(claim).network(), List.of()));
    onTheLargeDisk.run();

    assertThat(claim.run(binder::bind).readiness().reason()).isEqualTo("Provisioning");
    assertThat(stored(host).at("/spec/rootDeviceHints")).hasToString("{\"wwn\":\"0x2\"}");
    assertThat(stored(host).at("/metadata/annotations").toString()).doesNotContain("reserved");
  }

  @Test
  void anAddressIsFreeOnlyOnceItsHostIsOff() {
    offer("192.0.2.7");
    String host = register(2);
    String spare = register(2);
    var leaving = claim("a", BONDED);
    addressOf(leaving, binder);
    edit(host, status -> status.put("poweredOn", true));
    assertThat(leaving.run(binder::free)).isEqualTo(Report.deleted());
    edit(host, status -> status.withObject("/provisioning").put("state", "deprovisioning"));

    var next = claim("b", BONDED);
    assertThat(next.run(binder::bind).readiness().reason()).isEqualTo("AddressPoolExhausted");
    assertThat(stored(spare).path("spec").has("consumerRef")).isFalse();
    assertThat(pool().run(pools::cleanUp).readiness().reason()).isEqualTo("AddressPoolInUse");

    edit(host, status -> status.put("poweredOn", false));
    assertThat(pool().run(pools::cleanUp).phase()).isEqualTo(Status.DELETED);
    assertThat(addressOf(next, binder)).isEqualTo("192.0.2.7");
  }

  @Test
  void aNodeThatMovesHoldsBothAddressesUntilItGivesOneUp() {
    register(2);
    register(2);
    var claim = claim("a", BONDED);
    String old = addressOf(claim, binder);
    NetworkRequest fixed = request("{name: up, nics: [eno1], addresses: [192.0.2.50/24]}");

    configure(claim, fixed);
    claim.run(binder::bind);
    assertThat(assignment(claim).held()).containsExactly(old, "192.0.2.50");
    assertThat(claim("b", fixed).run(binder::bind).readiness().reason()).isEqualTo("AddressInUse");

    configure(claim, fixed.with(null, List.of(old, "192.0.2.50")));
    claim.run(binder::bind);
    awaitCaches("h0");
    assertThat(poolStatus()).isEqualTo(new AddressPoolStatus(1, 98, Map.of("192.0.2.50", "a")));
  }

  @Test
  void aPoolThatShrinksPastAHolderSaysSoAndKeepsTheLease() {
    register(2);
    var claim = claim("a", BONDED);
    String address = addressOf(claim, binder);

    offer("192.0.2.90-192.0.2.99");

    assertThat(pool().run(pools::reconcile).readiness().reason()).isEqualTo("AddressOutsidePool");
    assertThat(claim.run(binder::bind).readiness().reason()).isEqualTo("AddressOutsidePool");
    assertThat(assignment(claim).held()).containsExactly(address);
  }

  private static final class Killed extends Error {
    private static final long serialVersionUID = 1L;
  }

  private static Report dieAfter(Report unused) {
    throw new Killed();
  }

  private static NetworkRequest request(String link) {
    JsonNode network = Documents.read("links: [" + link + "]").get(0).content();
    return new NetworkRequest(Json.read(network, HostNetwork.class), null, null, List.of());
  }

  private void offer(String range) {
    resources.apply(
        Kinds.ADDRESS_POOL,
        rack,
        "rack",
        new AddressPoolSpec("192.0.2.0/24", List.of(range), null, List.of()));
  }

  private TestRun<AddressPoolSpec, AddressPoolStatus, Void> pool() {
    return new TestRun<>(resources, Kinds.ADDRESS_POOL, Void.class, rack, "rack");
  }

  private AddressPoolStatus poolStatus() {
    return (AddressPoolStatus) pool().run(pools::reconcile).details();
  }

  private TestRun<HostClaimSpec, HostClaimStatus, HostBinding> claim(
      String name, NetworkRequest network) {
    resources.apply(
        Kinds.HOST_CLAIM,
        rack,
        name,
        new HostClaimSpec("edge", null, HostFixtures.ANY, HostFixtures.IMAGE, "")
            .withNetwork(network));
    return new TestRun<>(resources, Kinds.HOST_CLAIM, HostBinding.class, rack, name);
  }

  private static void configure(
      TestRun<HostClaimSpec, HostClaimStatus, HostBinding> claim, NetworkRequest network) {
    claim.edit(
        new HostClaimSpec("edge", null, HostFixtures.ANY, HostFixtures.IMAGE, "config")
            .withNetwork(network));
  }

  private static String addressOf(
      TestRun<HostClaimSpec, HostClaimStatus, HostBinding> claim, HostBinder instance) {
    patiently().until(() -> claim.run(instance::bind).details() != null);
    return assignment(claim).network().ips().get(0);
  }

  private static NetworkAssignment assignment(
      TestRun<HostClaimSpec, HostClaimStatus, HostBinding> claim) {
    return claim.stored().details().orElseThrow().network();
  }

  /** Each host is larger than the last, so they are taken in order. */
  private String register(int nics) {
    String name = "h" + hosts;
    ObjectNode host = HostFixtures.available(name, 8 + hosts);
    host.withObject("/metadata").put("namespace", rack);
    for (int nic = 1; nic <= nics; nic++) {
      host.withArray("/status/hardware/nics")
          .addObject()
          .put("name", "eno" + nic)
          .put("mac", "02:00:00:00:%02X:%02X".formatted(hosts, nic));
    }
    hosts++;
    client.raw(path(""), "POST", Json.text(host));
    awaitCaches(name);
    return name;
  }

  private void edit(String name, Consumer<ObjectNode> status) {
    ObjectNode host = stored(name);
    status.accept(host.withObject("/status"));
    client.raw(path("/" + name), "PUT", Json.text(host));
    awaitCaches(name);
  }

  private void awaitCaches(String... names) {
    for (String name : names) {
      Metal3Host host = Metal3Host.of(stored(name));
      patiently()
          .until(
              () ->
                  Stream.of(cache, otherCache)
                      .allMatch(each -> each.get(host.ref()).equals(Optional.of(host))));
    }
  }

  private ObjectNode stored(String name) {
    return Json.read(client.raw(path("/" + name)), ObjectNode.class);
  }

  private String path(String rest) {
    return "/apis/metal3.io/v1alpha1/namespaces/" + rack + "/baremetalhosts" + rest;
  }

  private static HostCache runningCache() {
    HostCache started = new HostCache(new Metal3Client(management));
    started.subscribe(host -> {});
    assertThat(started.outage()).isEmpty();
    return started;
  }

  private static ConditionFactory patiently() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1));
  }
}
