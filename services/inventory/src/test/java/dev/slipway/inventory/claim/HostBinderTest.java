package dev.slipway.inventory.claim;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.inventory.metal3.HostAnnotations;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.conformance.Applier;
import dev.slipway.model.conformance.Conformance;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import dev.slipway.testrun.TestRun;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole bindings on a real API server. No operator runs: the tests move the hosts' states. */
class HostBinderTest {
  private static final String REBOOT = "reboot.metal3.io";

  private static ThrowawayKubernetes kubernetes;
  private static KubernetesClient client;
  private static ManagementCluster management;
  private static HostCache cache;
  private static HostCache otherCache;

  private final String rack = namespace();
  private final HostBinder binder = new HostBinder(management, cache);

  @BeforeAll
  static void start() {
    kubernetes = ThrowawayKubernetes.start();
    client =
        new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(kubernetes.kubeconfig()))
            .build();
    client.resource(HostFixtures.CRD).create();
    // A new CRD is served a moment after it is stored.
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

  @Test
  void racingInstancesAndAnotherConsumerNeverShareAHost() throws Exception {
    List<String> hosts = IntStream.range(0, 24).mapToObj(i -> register("h" + i, 8)).toList();
    List<HostBinder> instances = List.of(binder, new HostBinder(management, otherCache));
    Map<String, String> believed = new ConcurrentHashMap<>();
    List<Runnable> racers = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      HostClaim claim = claim(rack, "c" + i, HostFixtures.IMAGE);
      HostBinder instance = instances.get(i % 2);
      var runs = HostFixtures.runsOf(claim);
      racers.add(
          () -> {
            patiently().until(() -> runs.run(instance::bind).details() != null);
            assertThat(
                    believed.put(runs.progress().orElseThrow().host().name(), claim.key().name()))
                .isNull();
          });
    }
    racers.add(
        4,
        () ->
            hosts.stream()
                .sorted()
                .limit(8)
                .filter(this::takeAsAnotherConsumer)
                .forEach(host -> assertThat(believed.put(host, "theirs")).isNull()));
    ExecutorService threads = Executors.newFixedThreadPool(racers.size());
    try {
      for (Future<?> racer : racers.stream().map(threads::submit).toList()) {
        racer.get();
      }
    } finally {
      threads.shutdownNow();
    }

    assertThat(
            hosts.stream()
                .filter(host -> stored(host).at("/spec/consumerRef").isObject())
                .collect(
                    toMap(
                        host -> host, host -> stored(host).at("/spec/consumerRef/name").asText())))
        .isEqualTo(believed);
    assertThat(believed.values().stream().filter(name -> !name.equals("theirs")))
        .hasSize(16)
        .doesNotHaveDuplicates();
  }

  @Test
  void aHostOfAnotherNamespaceIsTakenOnceOpenedAndKeepsNoConfigAfterwards() {
    register("a", 8);
    String team = namespace();
    management.createSecret(
        ManagementCluster.ownSecret(team, "config", Map.of(), Map.of("userData", "the config")));
    HostClaim claim =
        new HostClaim(
            Kinds.HOST_CLAIM.key(team, "m"),
            "uid",
            new HostClaimSpec(
                "edge", new ObjectRef("a", rack), null, HostFixtures.IMAGE, "config"));
    var runs = HostFixtures.runsOf(claim);
    assertThat(runs.run(binder::bind).readiness().reason()).isEqualTo("HostInOtherNamespace");
    assertThat(
            HostFixtures.runsOf(claim(team, "n", HostFixtures.IMAGE))
                .run(binder::bind)
                .readiness()
                .message())
        .contains("1 not opened to this namespace");
    assertThat(secrets()).isEmpty();

    edit(
        "a",
        host ->
            host.withObject("/metadata/annotations")
                .put(HostAnnotations.OPEN_TO, "other, " + team));
    runs.run(binder::bind);
    enter("a", "provisioned");

    assertThat(runs.run(binder::bind).readiness().reason()).isEqualTo("Ready");
    JsonNode userData = stored("a").at("/spec/userData");
    assertThat(userData.path("namespace").asText()).isEqualTo(rack);
    assertThat(
            management.secretValue(
                rack, new SecretKeyRef(userData.path("name").asText(), "userData")))
        .contains("the config");
    runs.run(binder::free);
    enter("a", "available");
    assertThat(runs.run(binder::free)).isEqualTo(Report.deleted());
    assertThat(secrets()).isEmpty();
    assertThat(stored("a").at("/metadata/annotations")).hasSize(1);
  }

  @Test
  void aSelectorLooksOnlyInItsOwnNamespaceUnlessItNamesAnother() {
    register("a", 8);
    edit("a", host -> host.withObject("/metadata/annotations").put(HostAnnotations.OPEN_TO, "*"));
    HostClaim stranger =
        new HostClaim(
            Kinds.HOST_CLAIM.key(namespace(), "m"),
            "uid",
            new HostClaimSpec("edge", null, HostFixtures.ANY, HostFixtures.IMAGE, "config"));
    assertThat(HostFixtures.runsOf(stranger).run(binder::bind).readiness().message())
        .isEqualTo("There is no host in this namespace");
  }

  @Test
  void aBadImageCostsAClaimAtMostThreeHostsAndAMendedOneGetsThemBack() {
    List<String> hosts = IntStream.range(0, 4).mapToObj(i -> register("h" + i, 8 + i)).toList();
    HostClaim claim = claim(rack, "m", HostFixtures.IMAGE);
    var runs = HostFixtures.runsOf(claim);
    for (String host : hosts.subList(0, 3)) {
      runs.run(binder::bind);
      assertThat(runs.progress().orElseThrow().host().name()).isEqualTo(host);
      fail(host);
      runs.run(binder::bind);
    }
    assertThat(runs.run(binder::bind).readiness().reason()).isEqualTo("HostError");
    assertThat(stored("h3").at("/spec/image").isMissingNode()).isTrue();
    assertThat(stored("h0").at("/metadata/annotations").path(HostAnnotations.SET_ASIDE).asText())
        .contains("no such disk");

    enter("h0", "available");
    assertThat(
            hostOf(
                HostFixtures.runsOf(claim(rack, "same-image", HostFixtures.IMAGE))
                    .run(binder::bind)))
        .isEqualTo("h3");
    assertThat(
            hostOf(
                HostFixtures.runsOf(claim(rack, "other-image", image(Image.Format.QCOW2)))
                    .run(binder::bind)))
        .isEqualTo("h0");
  }

  @Test
  void keepsAFailedHostWhileNoOtherFits() {
    register("only", 8);
    var runs = HostFixtures.runsOf(claim(rack, "m", HostFixtures.IMAGE));
    runs.run(binder::bind);
    fail("only");
    assertThat(hostOf(runs.run(binder::bind))).isEqualTo("only");
  }

  @ParameterizedTest
  @CsvSource({"RAW,true", "QCOW2,true", "LIVE_ISO,false"})
  void provisionsEachFormatAndGivesALiveIsoNoUserData(Image.Format format, boolean drive) {
    register("a", 8);
    HostClaim claim = claim(rack, "m", image(format));
    var runs = HostFixtures.runsOf(claim);
    runs.run(binder::bind);
    enter("a", "provisioned");
    assertThat(runs.run(binder::bind).readiness().reason()).isEqualTo("Ready");
    assertThat(stored("a").at("/spec/image/format").asText()).isEqualTo(format.wireName());
    assertThat(stored("a").path("spec").has("userData")).isEqualTo(drive);
  }

  @Test
  void eachOrderReachesMetal3OnceThoughEveryRunHasLostItsProgress() {
    register("a", 8);
    bindAfresh(requesting(0, 0, HostPolicy.NONE));
    enter("a", "provisioned");

    HostClaim cycled = requesting(0, 1, HostPolicy.NONE);
    assertThat(statusOf(bindAfresh(cycled)).powerCycles()).isZero();
    assertThat(stored("a").at("/metadata/annotations").has(REBOOT)).isTrue();
    edit("a", host -> host.withObject("/metadata/annotations").remove(REBOOT));
    edit("a", host -> host.withObject("/status").put("poweredOn", true));
    assertThat(statusOf(bindAfresh(cycled)).powerCycles()).isEqualTo(1);
    assertThat(stored("a").at("/metadata/annotations").has(REBOOT)).isFalse();

    HostClaim reimaged = requesting(1, 1, HostPolicy.NONE);
    assertThat(bindAfresh(reimaged).readiness().reason()).isEqualTo("Deprovisioning");
    assertThat(stored("a").path("spec").has("image")).isFalse();
    assertThat(stored("a").at("/spec/consumerRef/name").asText()).isEqualTo("m");
    enter("a", "available");
    bindAfresh(reimaged);
    enter("a", "provisioned");
    Report done = bindAfresh(reimaged);
    assertThat(done.readiness().holds()).isTrue();
    assertThat(statusOf(done).reimages()).isEqualTo(1);
    assertThat(stored("a").path("spec").has("image")).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"false,disabled,true", "true,metadata,false"})
  void cleaningIsOffWhileDisksAreKeptAndTheDeleteRuleDecidesAtTheEnd(
      boolean erase, String cleaningAtTheEnd, boolean setAside) {
    registerWithDisks("a");
    HostPolicy policy = new HostPolicy(List.of("0x5000C5"), erase, null);
    bindAfresh(requesting(0, 0, policy));
    assertThat(cleaningOf("a")).isEqualTo("disabled");
    enter("a", "provisioned");

    HostClaim claim = requesting(1, 0, policy);
    bindAfresh(claim);
    assertThat(stored("a").path("spec").has("image")).isFalse();
    assertThat(cleaningOf("a")).isEqualTo("disabled");
    enter("a", "available");
    bindAfresh(claim);
    enter("a", "provisioned");

    var runs = HostFixtures.runsOf(claim);
    runs.run(binder::free);
    assertThat(cleaningOf("a")).isEqualTo(cleaningAtTheEnd);
    enter("a", "available");
    assertThat(runs.run(binder::free)).isEqualTo(Report.deleted());
    assertThat(cleaningOf("a")).isEqualTo(cleaningAtTheEnd);
    assertThat(stored("a").at("/metadata/annotations").has(HostAnnotations.SET_ASIDE))
        .isEqualTo(setAside);
  }

  @Test
  void noImageIsWrittenWhereItCouldLandOnADiskToKeep() {
    registerWithDisks("a");
    HostPolicy system = new HostPolicy(List.of("SYSTEM"), false, null);
    assertThat(
            HostFixtures.runsOf(requesting(0, 0, system)).run(binder::bind).readiness().message())
        .contains("1 that cannot keep the named disks");

    HostPolicy data = new HostPolicy(List.of("sdb"), false, null);
    bindAfresh(requesting(0, 0, data));
    enter("a", "provisioned");
    edit("a", host -> host.withObject("/spec/rootDeviceHints").put("serialNumber", "DATA"));

    assertThat(bindAfresh(requesting(1, 0, data)).readiness().reason()).isEqualTo("DiskAtRisk");
    assertThat(stored("a").path("spec").has("image")).isTrue();
  }

  @Test
  void theChosenRootDiskStaysUntilTheHostIsFreed() {
    registerWithoutHints("a");
    bindAfresh(rootedOn("1Ti", HostPolicy.NONE));
    assertThat(stored("a").at("/spec/rootDeviceHints")).hasToString("{\"wwn\":\"0x5000c5\"}");
    enter("a", "provisioned");

    assertThat(bindAfresh(rootedOn("100Gi", HostPolicy.NONE)).readiness().reason())
        .isEqualTo("Ready");
    assertThat(bindAfresh(rootedOn("3Ti", HostPolicy.NONE)).readiness().reason())
        .isEqualTo("ChangeNotSupported");
    assertThat(stored("a").at("/spec/rootDeviceHints/wwn").asText()).isEqualTo("0x5000c5");

    freeFully(rootedOn("1Ti", HostPolicy.NONE), "a");
    assertThat(stored("a").path("spec").has("rootDeviceHints")).isFalse();
    assertThat(stored("a").at("/metadata/annotations")).isEmpty();
  }

  @Test
  void hintsThatTheOwnerChangedAreNotRemoved() {
    registerWithoutHints("a");
    bindAfresh(rootedOn("1Ti", HostPolicy.NONE));
    edit("a", host -> host.withObject("/spec/rootDeviceHints").put("rotational", false));

    freeFully(rootedOn("1Ti", HostPolicy.NONE), "a");
    assertThat(stored("a").at("/spec/rootDeviceHints")).hasSize(2);
  }

  @Test
  void aHostThatIsSetAsideWithDataKeepsTheHintsThatProtectIt() {
    registerWithoutHints("a");
    HostClaim claim = rootedOn("100Gi", new HostPolicy(List.of("SYSTEM"), false, null));
    bindAfresh(claim);
    enter("a", "provisioned");

    freeFully(claim, "a");
    assertThat(stored("a").at("/spec/rootDeviceHints/wwn").asText()).isEqualTo("0x5000c5");
  }

  @Test
  void aHostThatHealingGaveUpIsFreedWithNoWaitForItsCleaning() {
    register("a", 8);
    HostClaim claim = requesting(0, 0, new HostPolicy(List.of(), false, "it never came back"));
    bindAfresh(claim);
    enter("a", "provisioned");

    assertThat(HostFixtures.runsOf(claim).run(binder::free)).isEqualTo(Report.deleted());
    assertThat(stored("a").path("spec").has("consumerRef")).isFalse();
    assertThat(stored("a").at("/metadata/annotations").path(HostAnnotations.SET_ASIDE).asText())
        .isEqualTo("it never came back");
  }

  @Test
  void aMemberDoesNotWaitForAHostThatMetal3CannotClean() {
    register("a", 8);
    HostClaim claim = requesting(0, 0, HostPolicy.NONE);
    bindAfresh(claim);
    enter("a", "provisioned");
    var runs = HostFixtures.runsOf(claim);
    runs.run(binder::free);
    enter("a", "deprovisioning");
    assertThat(runs.run(binder::free).readiness().reason()).isEqualTo("Deprovisioning");

    edit(
        "a",
        host ->
            host.withObject("/status")
                .put("errorType", "power management error")
                .put("errorMessage", "no BMC"));

    assertThat(runs.run(binder::free)).isEqualTo(Report.deleted());
    assertThat(stored("a").at("/metadata/annotations").path(HostAnnotations.SET_ASIDE).asText())
        .contains("no BMC");
  }

  @Test
  void passesTheConformanceKit() {
    register("small", 8);
    register("large", 16);
    register("spare", 32);
    management.createSecret(ManagementCluster.ownSecret(rack, "not-ours", Map.of(), Map.of()));
    OneClaim applier = new OneClaim();
    Conformance.of(applier)
        .after("a new claim", () -> {})
        .after(
            "another image before any is written",
            () -> applier.runs.edit(claim(rack, "m", image(Image.Format.QCOW2)).spec()))
        .after("a failed host", () -> fail("small"))
        .after("provisioning", () -> enter("large", "provisioned"))
        .after("the claim's successor", applier::forgetAndClaimAgain)
        .after("the claim's deletion", () -> applier.deleted = true)
        .after("the cleaning", () -> enter("large", "available"));
    assertThat(secrets())
        .extracting(secret -> secret.getMetadata().getName())
        .containsExactly("not-ours");
    assertThat(stored("large").path("spec").has("consumerRef")).isFalse();
  }

  private final class OneClaim implements Applier {
    private TestRun<HostClaimSpec, HostClaimStatus, HostBinding> runs =
        HostFixtures.runsOf(claim(rack, "m", HostFixtures.IMAGE));
    private boolean deleted;

    @Override
    public Map<ApplyRef, String> observe() {
      Map<ApplyRef, String> versions = new HashMap<>();
      Json.read(client.raw(path("")), JsonNode.class)
          .path("items")
          .forEach(
              host ->
                  versions.put(
                      hostRef(host.at("/metadata/name").asText()),
                      host.at("/metadata/resourceVersion").asText()));
      secrets().stream()
          .map(Secret::getMetadata)
          .forEach(
              secret ->
                  versions.put(
                      ApplyRef.of("Secret", null, rack, secret.getName()),
                      secret.getResourceVersion()));
      return versions;
    }

    @Override
    public Collection<ApplyRef> plan() {
      return deleted
          ? List.of()
          : List.of(
              ApplyRef.of("Secret", null, rack, "m-metadata"),
              hostRef(runs.progress().orElseThrow().host().name()));
    }

    @Override
    public List<Outcomes> converge() {
      if (deleted) {
        runs.run(binder::free);
      } else {
        patiently().until(() -> runs.run(binder::bind).details() != null);
      }
      return runs.takeResults().stream().map(ApplyResult::outcomes).toList();
    }

    private void forgetAndClaimAgain() {
      patiently().until(() -> cache.claimedBy(runs.key()).size() == 1);
      runs = HostFixtures.runsOf(new HostClaim(runs.key(), "next", runs.spec()));
    }

    private ApplyRef hostRef(String name) {
      return ApplyRef.of(Metal3Client.KIND, Metal3Client.GROUP, rack, name);
    }
  }

  private HostClaim claim(String namespace, String name, Image image) {
    return new HostClaim(
        Kinds.HOST_CLAIM.key(namespace, name),
        "uid-" + name,
        new HostClaimSpec(
            "edge",
            null,
            new HostSelector(Map.of(), List.of(), null, null, rack),
            image,
            "config"));
  }

  private HostClaim requesting(int reimages, int powerCycles, HostPolicy policy) {
    HostClaim plain = claim(rack, "m", HostFixtures.IMAGE);
    return new HostClaim(
        plain.key(),
        plain.uid(),
        plain.spec().with(new HostClaimSpec.Requests(reimages, powerCycles, policy)));
  }

  /** A run without stored progress, which knows only what the host itself says. */
  private Report bindAfresh(HostClaim claim) {
    Report report = HostFixtures.runsOf(claim).run(binder::bind);
    awaitCached(client.raw(path(hostOf(report))));
    return report;
  }

  private static HostClaimStatus statusOf(Report report) {
    return (HostClaimStatus) report.details();
  }

  private String cleaningOf(String host) {
    return stored(host).at("/spec/automatedCleaningMode").asText();
  }

  private void registerWithDisks(String name) {
    edit(
        register(name, 8),
        host -> {
          host.withObject("/spec").put("automatedCleaningMode", "metadata");
          host.withObject("/spec/rootDeviceHints").put("serialNumber", "SYSTEM");
          var disks = host.withArray("/status/hardware/storage");
          disks.addObject().put("name", "/dev/sda").put("serialNumber", "SYSTEM");
          disks
              .addObject()
              .put("name", "/dev/sdb")
              .put("serialNumber", "DATA")
              .put("wwn", "0x5000c5");
        });
  }

  private void registerWithoutHints(String name) {
    registerWithDisks(name);
    edit(
        name,
        host -> {
          host.withObject("/spec").remove("rootDeviceHints");
          host.withObject("/status/hardware/storage/0").put("sizeBytes", 200L << 30);
          host.withObject("/status/hardware/storage/1").put("sizeBytes", 2L << 40);
        });
  }

  private HostClaim rootedOn(String minSize, HostPolicy policy) {
    HostClaim plain = requesting(0, 0, policy);
    ObjectNode spec = (ObjectNode) Json.tree(plain.spec());
    spec.putObject("rootDisk").put("minSize", minSize);
    return new HostClaim(plain.key(), plain.uid(), Json.read(spec, HostClaimSpec.class));
  }

  private void freeFully(HostClaim claim, String host) {
    var runs = HostFixtures.runsOf(claim);
    runs.run(binder::free);
    enter(host, "available");
    assertThat(runs.run(binder::free)).isEqualTo(Report.deleted());
  }

  private static Image image(Image.Format format) {
    return new Image(HostFixtures.IMAGE.url(), "abc", Image.ChecksumType.SHA256, format);
  }

  private static String hostOf(Report report) {
    return Json.tree(report.details()).at("/hostRef/name").asText();
  }

  private boolean takeAsAnotherConsumer(String name) {
    ObjectNode host = stored(name);
    if (host.path("spec").has("consumerRef")) {
      return false;
    }
    host.withObject("/spec/consumerRef").put("kind", "Metal3Machine").put("name", "theirs");
    try {
      client.raw(path(name), "PUT", Json.text(host));
      return true;
    } catch (KubernetesClientException lostTheRace) {
      return false;
    }
  }

  private String register(String name, int cpus) {
    ObjectNode host = HostFixtures.available(name, cpus);
    host.withObject("/metadata").put("namespace", rack);
    awaitCached(client.raw(path(""), "POST", Json.text(host)));
    return name;
  }

  private void enter(String name, String state) {
    edit(
        name,
        host ->
            host.withObject("/status")
                .put("errorType", "")
                .withObject("/provisioning")
                .put("state", state));
  }

  private void fail(String name) {
    enter(name, "provisioning");
    edit(
        name,
        host ->
            host.withObject("/status")
                .put("errorType", "provisioning error")
                .put("errorMessage", "no such disk"));
  }

  private void edit(String name, Consumer<ObjectNode> change) {
    ObjectNode host = stored(name);
    change.accept(host);
    awaitCached(client.raw(path(name), "PUT", Json.text(host)));
  }

  private static void awaitCached(String written) {
    Metal3Host host = Metal3Host.of(Json.read(written, JsonNode.class));
    patiently().until(() -> cache.get(host.ref()).equals(Optional.of(host)));
  }

  private ObjectNode stored(String name) {
    return Json.read(client.raw(path(name)), ObjectNode.class);
  }

  private List<Secret> secrets() {
    return client.secrets().inNamespace(rack).list().getItems();
  }

  private String path(String name) {
    return "/apis/metal3.io/v1alpha1/namespaces/"
        + rack
        + "/baremetalhosts"
        + (name.isEmpty() ? "" : "/" + name);
  }

  private static String namespace() {
    String name = "n" + UUID.randomUUID();
    client
        .resource(new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build())
        .create();
    return name;
  }

  private static HostCache runningCache() {
    HostCache started = new HostCache(new Metal3Client(management));
    started.subscribe(host -> {});
    assertThat(started.outage()).as("trouble at a start on a sound cluster").isEmpty();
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
