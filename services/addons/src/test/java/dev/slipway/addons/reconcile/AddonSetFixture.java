package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.plan.DesiredAddons;
import dev.slipway.addons.plan.ReleaseDefinition;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.queue.Requeue;
import dev.slipway.common.table.ClusterId;
import dev.slipway.helm.run.Helm;
import dev.slipway.model.Action;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import dev.slipway.model.kinds.addon.AddonSetValues;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One AddonSet in a namespace of its own. It is reconciled only when it is woken or has asked for a
 * recheck, so a missing watch fails a test.
 */
final class AddonSetFixture implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(40);
  private static final AtomicInteger COUNT = new AtomicInteger();

  final String namespace = "test-" + COUNT.incrementAndGet();
  final List<Outcomes> results = new ArrayList<>();
  final TestResources resources = new TestResources();
  final Path home;
  ClusterAccess access = granted(client);

  Report report;

  private final Semaphore wakes = new Semaphore(0);
  private final Path program;
  private final List<Helm> helms = new ArrayList<>();
  private AddonReconciler reconciler;
  private final TestRun<AddonSetSpec, AddonSetStatus, AddonProgress> runs;

  /** Helm is called through a script that lists each call, and the environment of the last. */
  AddonSetFixture(Path folder) throws IOException {
    home = Files.createDirectories(folder.resolve("work dir"));
    program = folder.resolve("helm");
    Files.writeString(
        program,
        "#!/bin/sh\necho \"$@\" >> '%s/calls'\nenv > '%s/environment'\nexec '%s' \"$@\"\n"
            .formatted(home, home, SharedCluster.HELM));
    assertThat(program.toFile().setExecutable(true)).isTrue();
    setPodSubnets("10.244.0.0/16");
    resources.put(
        Kinds.ADDON_SET,
        TestResources.metadata(namespace, "base").withGeneration(0),
        Kinds.ADDON_SET.readSpec(AddonSetValues.read("{clusterRef: edge}")));
    runs = new TestRun<>(resources, Kinds.ADDON_SET, AddonProgress.class, namespace, "base");
    runs.onWake(wakes::release);
    restart();
  }

  /** Stores the set's Cluster, with these pod subnets. */
  void setPodSubnets(String... subnets) {
    ObjectNode cluster = AddonSetValues.read("{controlPlaneConfig: {}, workerConfig: {}}");
    cluster.putObject("clusterNetwork").set("podSubnets", Json.tree(subnets));
    resources.apply(Kinds.CLUSTER, namespace, "edge", Kinds.CLUSTER.readSpec(cluster));
  }

  /** Approves the plan that is held. */
  void approve() {
    runs.approve(report.held());
  }

  void withdrawApproval() {
    runs.approve(null);
  }

  static ClusterAccess granted(KubernetesClient through) {
    return granted(through, "cluster-uid");
  }

  static ClusterAccess granted(KubernetesClient through, String clusterUid) {
    String kubeconfig =
        Json.text(Documents.read(SharedCluster.server.kubeconfig()).get(0).content());
    return new ClusterAccess.Granted(
        new ClusterId("default", "edge"), clusterUid, through, kubeconfig);
  }

  /** Each release is the inside of a YAML mapping, laid over the probe chart in this namespace. */
  AddonSetFixture want(String... releases) {
    return wantWith("", releases);
  }

  /**
   * The same, beside presets: the inside of a YAML mapping, with the example charts in this
   * namespace.
   */
  AddonSetFixture wantWith(String presets, String... releases) {
    declare(presets, releases);
    return reconcile();
  }

  /** What `slipway diff` would say of such a spec, as lines such as "a create: install probe". */
  List<String> preview(String presets, String... releases) {
    return preview(runs.stored().metadata(), specOf(presets, releases));
  }

  List<String> previewDeletion() {
    return preview(runs.stored().metadata().markedForDeletion(Instant.now()), runs.stored().spec());
  }

  private List<String> preview(Metadata of, AddonSetSpec proposed) {
    List<Preview.Change> changes =
        reconciler.preview(DesiredAddons.read(runs, of, proposed), access, progress());
    return changes.stream()
        .map(
            change ->
                shortened(
                    change.ref().name()
                        + " "
                        + change.impact().wireName()
                        + (change.detail() == null ? "" : ": " + change.detail())))
        .toList();
  }

  private String shortened(String line) {
    return line.replace(namespace + "/", "").replace(namespace, "namespace");
  }

  private AddonSetSpec specOf(String presets, String... releases) {
    ObjectNode given = AddonSetValues.read("{" + presets + "}");
    given
        .valueStream()
        .filter(JsonNode::isObject)
        .forEach(
            preset ->
                ((ObjectNode) preset)
                    .put("repository", SharedCluster.EXAMPLES.toUri().toString())
                    .put("namespace", namespace));
    given.put("clusterRef", "edge");
    ArrayNode list = given.putArray("releases");
    for (String fields : releases) {
      list.addObject()
          .put("repository", SharedCluster.CHARTS.toUri().toString())
          .put("chart", "probe")
          .put("namespace", namespace)
          .setAll(AddonSetValues.read("{" + fields + "}"));
    }
    Field root = Field.root();
    AddonSetSpec bound = StructureCheck.bind(given, AddonSetSpec.class, root).orElseThrow();
    bound.check(root);
    assertThat(root.faults()).isEmpty();
    return bound;
  }

  /** Changes the spec without reconciling. */
  void declare(String presets, String... releases) {
    Metadata metadata = runs.stored().metadata();
    resources.put(
        Kinds.ADDON_SET,
        metadata.withGeneration(metadata.generation() + 1),
        specOf(presets, releases));
  }

  AddonSetFixture delete() {
    runs.markForDeletion();
    return reconcile();
  }

  /** Leaves the set where a {@link ReconcilerProcess} finds it. */
  void handOver() throws IOException {
    String kubeconfig = ((ClusterAccess.Granted) access).kubeconfig();
    Files.writeString(
        home.resolve(ReconcilerProcess.JOB),
        Json.text(
            new ReconcilerProcess.Job(
                runs.stored().metadata(),
                Json.tree(runs.stored().spec()),
                program.toString(),
                kubeconfig)));
    Files.writeString(home.resolve(ReconcilerProcess.PROGRESS), stored());
  }

  /** Goes on from what that process has committed. */
  void takeBack() {
    runs.restoreProgress(file(ReconcilerProcess.PROGRESS));
    restart();
  }

  /**
   * A new reconciler that has only the stored progress. Helm keeps running, but unlike after kill
   * -9 its parent still cleans up after it and wakes the set. {@link KillTest} covers a real kill.
   */
  void restart() {
    if (reconciler != null) {
      reconciler.forget(runs.key());
      reconciler.close();
    }
    helms.add(new Helm(program.toString(), home, Optional.empty()));
    reconciler =
        new AddonReconciler(helms.get(helms.size() - 1), new ManagementCluster(client), true);
  }

  /** As when the set is gone. */
  void forget() {
    reconciler.forget(runs.key());
  }

  AddonSetFixture sync() {
    runs.ask(Action.Verb.SYNC);
    return reconcile();
  }

  AddonSetFixture regenerate() {
    runs.ask(Action.Verb.REGENERATE);
    return reconcile();
  }

  /** One run, and further ones for as long as a chart is being rendered in the background. */
  AddonSetFixture reconcile() {
    wakes.drainPermits();
    report = runs.run(run -> reconciler.reconcile(run, access));
    runs.takeResults().forEach(result -> results.add(result.outcomes()));
    return until(() -> !ReconcilerProcess.isRendering(report));
  }

  /**
   * Another set, of another cluster as far as this one knows, that the same service looks after.
   */
  AddonSetFixture sibling() throws IOException {
    AddonSetFixture other = new AddonSetFixture(Files.createTempDirectory(home, "sibling"));
    other.reconciler.close();
    other.reconciler = reconciler;
    return other;
  }

  /** Plays the cluster's controllers and kubelets until the set has this reason. */
  AddonSetFixture runningUntil(String reason) {
    return until(
        () -> {
          rollOut(namespace);
          return report.readiness().reason().equals(reason);
        });
  }

  /** Makes every Deployment and StatefulSet of a namespace healthy. */
  static void rollOut(String namespace) {
    for (String kind : List.of("Deployment", "StatefulSet")) {
      for (var workload :
          client
              .genericKubernetesResources("apps/v1", kind)
              .inNamespace(namespace)
              .list()
              .getItems()) {
        setStatus(
            namespace,
            "apps/v1",
            kind,
            workload.getMetadata().getName(),
            "{observedGeneration: "
                + workload.getMetadata().getGeneration()
                + ", replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}");
      }
    }
  }

  Report.Fact condition(String type) {
    return report.facts().stream()
        .filter(fact -> fact.type().equals(type))
        .findFirst()
        .orElseThrow();
  }

  AddonSetStatus details() {
    return (AddonSetStatus) report.details();
  }

  /** The values that the newest revision was given. */
  String values(String release) {
    return client
        .secrets()
        .inNamespace(namespace)
        .withLabel("name", release)
        .withLabel("status", "deployed")
        .list()
        .getItems()
        .stream()
        .map(secret -> new ReleaseRevision(Json.tree(secret)).values().toString())
        .findFirst()
        .orElseThrow();
  }

  /** A Secret of the set's own namespace, which here is also that of its releases. */
  void putSecret(String name, Map<String, String> data) {
    client.resource(ManagementCluster.ownSecret(namespace, name, Map.of(), data)).serverSideApply();
  }

  AddonSetFixture until(String reason) {
    return until(() -> report.readiness().reason().equals(reason));
  }

  AddonSetFixture until(BooleanSupplier reached) {
    Instant end = Instant.now().plus(TIMEOUT);
    while (!reached.getAsBoolean()) {
      Duration left = Duration.between(Instant.now(), end);
      Duration delay =
          report.next() instanceof Requeue.After after && after.delay().compareTo(left) < 0
              ? after.delay()
              : left;
      try {
        var unused = wakes.tryAcquire(delay.toMillis(), TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
      assertThat(Instant.now()).as("stuck at %s", report).isBefore(end);
      reconcile();
    }
    return this;
  }

  String message() {
    return report.readiness().message();
  }

  AddonSetStatus.Release status(String release) {
    return ((AddonSetStatus) report.details())
        .releases().stream().filter(one -> one.name().equals(release)).findFirst().orElseThrow();
  }

  /** The newest result, as lines such as "a created" and "b dependency-failed". */
  List<String> result() {
    Outcomes outcomes = results.get(results.size() - 1);
    return Stream.of(
            outcomes.applied().stream().map(item -> item.name() + " " + item.action().wireName()),
            outcomes.pruned().stream()
                .map(item -> item.name() + (item.deleted() ? " deleted" : " gone")),
            outcomes.notAttempted().stream()
                .map(item -> item.name() + " " + item.reason().wireName()),
            outcomes.failed().stream().map(item -> item.name() + " failed"))
        .flatMap(lines -> lines)
        .map(this::shortened)
        .toList();
  }

  /** The calls of helm so far, as "install a", without those that only render. */
  List<String> calls() {
    return Stream.of(file("calls").split("\n", -1))
        .filter(line -> !line.isEmpty() && !line.contains("--dry-run"))
        .map(line -> line.replaceAll("^(\\w+) .* -- (\\S+).*", "$1 $2"))
        .toList();
  }

  String file(String name) {
    try {
      return Files.exists(home.resolve(name)) ? Files.readString(home.resolve(name)) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String stored() {
    return requireNonNullElse(runs.committedProgress(), "{}");
  }

  void editProgress(UnaryOperator<String> edit) {
    runs.restoreProgress(edit.apply(stored()));
  }

  /** The status of each revision, oldest first. */
  List<String> history(String release) {
    return client
        .secrets()
        .inNamespace(namespace)
        .withLabel("name", release)
        .list()
        .getItems()
        .stream()
        .map(secret -> new ReleaseRevision(Json.tree(secret)))
        .sorted(Comparator.comparingInt(ReleaseRevision::number))
        .map(ReleaseRevision::status)
        .toList();
  }

  List<String> configMaps() {
    return client.configMaps().inNamespace(namespace).list().getItems().stream()
        .map(map -> map.getMetadata().getName())
        .toList();
  }

  Map<String, String> data(String release) {
    return client.configMaps().inNamespace(namespace).withName(release).get().getData();
  }

  void createNamespace() {
    client
        .resource(
            new NamespaceBuilder().withNewMetadata().withName(namespace).endMetadata().build())
        .create();
  }

  /** Waits until helm waits for the release's hook Job. */
  void awaitHook(String release) {
    var job = client.batch().v1().jobs().inNamespace(namespace).withName(release);
    await()
        .atMost(TIMEOUT)
        .until(job::get, found -> found != null && found.getStatus().getCompletionTime() == null);
  }

  void completeHook(String release) {
    awaitHook(release);
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    setStatus(
        "batch/v1",
        "Job",
        release,
        "{startTime: '%s', completionTime: '%s', succeeded: 1, conditions: [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, status: 'True'}]}"
            .formatted(now, now));
  }

  /**
   * Kills the helm that waits for this hook, and takes the hook away so that the next one can be
   * told from it.
   */
  void killHelmAtHook(String release) {
    awaitHook(release);
    long pid =
        progress()
            .find(ReleaseDefinition.ref(namespace, release))
            .orElseThrow()
            .operation
            .launch()
            .pid();
    ProcessHandle helm = ProcessHandle.of(pid).orElseThrow();
    helm.destroyForcibly();
    // One without a parent may never be reaped.
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .until(() -> helm.info().commandLine().isEmpty());
    client.batch().v1().jobs().inNamespace(namespace).withName(release).delete();
  }

  void setStatus(String apiVersion, String kind, String name, String yaml) {
    setStatus(namespace, apiVersion, kind, name, yaml);
  }

  static void setStatus(
      String namespace, String apiVersion, String kind, String name, String yaml) {
    client
        .genericKubernetesResources(apiVersion, kind)
        .inNamespace(namespace)
        .withName(name)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            Json.text(Map.of("status", AddonSetValues.read(yaml))));
  }

  /** Starts helm as a person would. */
  Process startHelm(String... arguments) throws IOException {
    List<String> words = new ArrayList<>(List.of(SharedCluster.HELM.toString()));
    words.addAll(List.of(arguments));
    words.addAll(
        List.of(
            "--namespace",
            namespace,
            "--kubeconfig",
            SharedCluster.server.kubeconfigFile().toString()));
    ProcessBuilder builder =
        new ProcessBuilder(words)
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("person").toFile());
    builder.environment().put("HOME", home.toString());
    return builder.start();
  }

  void runHelm(String... arguments) throws IOException {
    assertThat(startHelm(arguments).onExit().join().exitValue()).as(() -> file("person")).isZero();
  }

  private AddonProgress progress() {
    return Json.read(stored(), AddonProgress.class);
  }

  @Override
  public void close() {
    reconciler.forget(runs.key());
    reconciler.close();
    helms.forEach(Helm::close);
    client.nodes().delete();
    results.forEach(result -> assertThat(result.overlapping()).isEmpty());
  }
}
