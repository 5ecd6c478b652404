package dev.slipway.addons.set;

import static dev.slipway.addons.set.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.history.Revision;
import dev.slipway.addons.plan.Ground;
import dev.slipway.addons.release.Note;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.queue.Requeue;
import dev.slipway.common.table.ClusterId;
import dev.slipway.helm.run.Helm;
import dev.slipway.model.Field;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import dev.slipway.model.kinds.addon.AddonSetValues;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.yaml.Documents;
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
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One AddonSet in a namespace of its own, with a loop in place of the chassis. It makes a pass only
 * when the engine is woken or has asked for one, so a missing watch fails a test.
 */
final class Rig implements Journal, AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(40);
  private static final AtomicInteger COUNT = new AtomicInteger();

  final String namespace = "test-" + COUNT.incrementAndGet();
  final List<ResultRecorder> results = new ArrayList<>();
  final Path home;
  ClusterAccess access = granted(client);
  List<Assignment.Neighbour> neighbours = List.of();
  Ground ground = new Ground(true, List.of("10.244.0.0/16"), List.of());
  String approvedDigest = "";
  Report report;

  private final Semaphore wakes = new Semaphore(0);
  private final Path program;
  private final List<Helm> lives = new ArrayList<>();
  private Engine engine;
  private String stored = "{}";
  private AddonSetSpec spec;
  private Metadata metadata =
      new Metadata(
          "base",
          namespace,
          UUID.randomUUID().toString(),
          0,
          "1",
          Instant.now(),
          null,
          Map.of(),
          Map.of(),
          List.of());

  /** Helm is called through a script that lists each call, and the environment of the last. */
  Rig(Path folder) throws IOException {
    home = Files.createDirectories(folder.resolve("work dir"));
    program = folder.resolve("helm");
    Files.writeString(
        program,
        "#!/bin/sh\necho \"$@\" >> '%s/calls'\nenv > '%s/environment'\nexec '%s' \"$@\"\n"
            .formatted(home, home, SharedCluster.HELM));
    assertThat(program.toFile().setExecutable(true)).isTrue();
    restart();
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
  Rig want(String... releases) {
    return wantWith("", releases);
  }

  /**
   * The same, beside presets: the inside of a YAML mapping, with the example charts in this
   * namespace.
   */
  Rig wantWith(String presets, String... releases) {
    declare(presets, releases);
    return pass();
  }

  /** What `slipway diff` would say of such a spec, as lines such as "a create: install probe". */
  List<String> preview(String presets, String... releases) {
    return preview(metadata, specOf(presets, releases));
  }

  List<String> previewDeletion() {
    return preview(metadata.markedForDeletion(Instant.now()), spec);
  }

  private List<String> preview(Metadata of, AddonSetSpec proposed) {
    List<Preview.Change> changes =
        engine.preview(
            new Assignment(of, proposed, ground, neighbours, false, false), access, read());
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
    given.forEach(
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

  /** Changes the spec, and makes no pass. */
  void declare(String presets, String... releases) {
    spec = specOf(presets, releases);
    metadata =
        new Metadata(
            "base",
            namespace,
            metadata.uid(),
            metadata.generation() + 1,
            "1",
            metadata.creationTimestamp(),
            null,
            Map.of(),
            Map.of(),
            List.of());
  }

  Rig delete() {
    metadata = metadata.markedForDeletion(Instant.now());
    return pass();
  }

  /** Leaves the set where a {@link ServiceProcess} finds it. */
  void handOver() throws IOException {
    String kubeconfig = ((ClusterAccess.Granted) access).kubeconfig();
    Files.writeString(
        home.resolve(ServiceProcess.JOB),
        Json.text(
            new ServiceProcess.Job(metadata, Json.tree(spec), program.toString(), kubeconfig)));
    Files.writeString(home.resolve(ServiceProcess.PROGRESS), stored);
  }

  /** Goes on from what that process has committed. */
  void takeBack() {
    stored = file(ServiceProcess.PROGRESS);
    restart();
  }

  /**
   * A new engine that has only the stored progress. Helm runs on, but unlike after kill -9 it still
   * has a parent that tidies up after it and wakes the set; {@link KillTest} has the real thing.
   */
  void restart() {
    if (engine != null) {
      engine.forget(Kinds.ADDON_SET.key(namespace, "base"));
      engine.close();
    }
    lives.add(new Helm(program.toString(), home, Optional.empty()));
    engine = new Engine(lives.get(lives.size() - 1), new ManagementCluster(client), true);
  }

  /** As when the set is gone. */
  void forget() {
    engine.forget(new Assignment(metadata, spec, ground, neighbours, false, false).key());
  }

  Rig pass() {
    return pass(false, false);
  }

  Rig sync() {
    return pass(true, false);
  }

  Rig regenerate() {
    return pass(true, true);
  }

  /** A chart is rendered in the background, and that counts as part of the pass. */
  private Rig pass(boolean sync, boolean regenerate) {
    wakes.drainPermits();
    report =
        engine.pass(
            new Assignment(metadata, spec, ground, neighbours, sync, regenerate), access, this);
    return until(() -> !ServiceProcess.isRendering(report));
  }

  /**
   * Another set, of another cluster as far as this one knows, that the same service looks after.
   */
  Rig sibling() throws IOException {
    Rig other = new Rig(Files.createTempDirectory(home, "sibling"));
    other.engine.close();
    other.engine = engine;
    return other;
  }

  /** Plays the cluster's controllers and kubelets until the set has this reason. */
  Rig runningUntil(String reason) {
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
        .map(secret -> new Revision(Json.tree(secret)).values().toString())
        .findFirst()
        .orElseThrow();
  }

  /** A Secret of the set's own namespace, which here is also that of its releases. */
  void putSecret(String name, Map<String, String> data) {
    client.resource(ManagementCluster.ownSecret(namespace, name, Map.of(), data)).serverSideApply();
  }

  Rig until(String reason) {
    return until(() -> report.readiness().reason().equals(reason));
  }

  Rig until(BooleanSupplier reached) {
    Instant end = Instant.now().plus(PATIENCE);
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
      pass();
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
    Outcomes outcomes = results.get(results.size() - 1).outcomes();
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
    return stored;
  }

  void editProgress(UnaryOperator<String> edit) {
    stored = edit.apply(stored);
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
        .map(secret -> new Revision(Json.tree(secret)))
        .sorted(Comparator.comparingInt(Revision::number))
        .map(Revision::status)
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
        .atMost(PATIENCE)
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
    long pid = read().find(Note.ref(namespace, release)).orElseThrow().operation.launch().pid();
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
  Process person(String... arguments) throws IOException {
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

  void personRuns(String... arguments) throws IOException {
    assertThat(person(arguments).onExit().join().exitValue()).as(() -> file("person")).isZero();
  }

  @Override
  public Progress read() {
    return Json.read(stored, Progress.class);
  }

  @Override
  public void note(Progress progress) {
    stored = Json.text(progress);
  }

  @Override
  public void commit(Progress progress) {
    note(progress);
  }

  @Override
  public boolean approved(HeldPlan plan) {
    return plan.digest().equals(approvedDigest);
  }

  @Override
  public ResultRecorder openResult(List<ApplyRef> plan, String trigger) {
    results.add(new ResultRecorder(plan));
    return results.get(results.size() - 1);
  }

  @Override
  public Runnable waker() {
    return wakes::release;
  }

  @Override
  public void close() {
    engine.forget(Kinds.ADDON_SET.key(namespace, "base"));
    engine.close();
    lives.forEach(Helm::close);
    client.nodes().delete();
    for (ResultRecorder result : results) {
      assertThat(result.outcomes().unaccounted(result.plan())).isEmpty();
      assertThat(result.outcomes().overlapping()).isEmpty();
    }
  }
}
