package dev.slipway.pools;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.Obstacle;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostSpec;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.yaml.Documents;
import dev.slipway.pools.probe.ProbeTarget;
import dev.slipway.pools.probe.ProbeVerdict;
import dev.slipway.pools.scale.ScaledPool;
import dev.slipway.pools.scale.ScalingDecision;
import dev.slipway.pools.scale.ScalingState;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The resources around one pool, in memory. Specs and children pass the real admission rules, and a
 * Machine does at once what it is asked.
 */
final class PoolFixture implements PoolSignals {
  private static final ResourceKey POOL = Kinds.MACHINE_POOL.key("default", "general");

  final TestResources stored = new TestResources();
  final Map<String, ProbeVerdict.Health> health = new HashMap<>();

  /** By template, the reason with which its Machines get no further. */
  final Map<String, String> stuck = new HashMap<>();

  TestRun<MachinePoolSpec, MachinePoolStatus, PoolProgress> runs;
  Map<String, ProbeTarget> probed = Map.of();
  Report report;

  int recommended;
  Instant now = Instant.parse("2030-01-01T00:00:00Z");

  PoolFixture() {
    cluster("v1.34.3");
    for (int number = 1; number <= 6; number++) {
      host(number, "available", null);
    }
    template("v1", "{}");
  }

  void cluster(String kubernetes) {
    ResourceKey key =
        apply(
            "Cluster",
            "edge",
            "{controlPlaneEndpoint: {host: 127.0.0.1}, talosVersion: v1.12.6, kubernetesVersion: %s, talosImage: {url: 'http://images.example.com/a.raw', checksum: '0'}}"
                .formatted(kubernetes));
    report(
        key,
        "Ready",
        Map.of("kubeconfigRef", new ObjectRef("edge-kubeconfig", "default")),
        ClusterStatus.API_REACHABLE);
  }

  void host(int number, String state, String consumer) {
    ResourceKey key = Kinds.HOST.key("default", "host-" + number);
    stored.apply(Kinds.HOST, "default", key.name(), new HostSpec());
    report(
        key,
        "Ready",
        new HostStatus(
            state,
            "abc".substring((number - 1) % 3, (number - 1) % 3 + 1),
            8,
            1024,
            true,
            consumer,
            List.of(),
            List.of(),
            null,
            List.of(),
            null,
            null,
            List.of()));
  }

  void template(String name, String spec) {
    apply("MachineTemplate", name, spec);
  }

  void pool(String fields) {
    apply("MachinePool", POOL.name(), "{clusterRef: edge, " + fields + "}");
    if (runs == null) {
      runs = new TestRun<>(stored, Kinds.MACHINE_POOL, PoolProgress.class, "default", POOL.name());
    }
  }

  ResourceKey apply(String kind, String name, String spec) {
    return admit(
        "apiVersion: slipway.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s"
            .formatted(kind, name, spec),
        Channel.forUsers("default", InputLimits.DEFAULT));
  }

  /** Runs the pool until it rests, and gives the results that it would publish. */
  List<Outcomes> converge() {
    List<Outcomes> results = new ArrayList<>();
    for (int count = 0, quiet = 0; quiet < 3; count++) {
      assertThat(count).as("runs").isLessThan(60);
      List<Object> before = state();
      reconcile();
      runs.takeResults().forEach(result -> results.add(result.outcomes()));
      quiet = Json.same(before, state()) ? quiet + 1 : 0;
    }
    return results;
  }

  private List<Object> state() {
    return List.of(
        progress(),
        Stream.of(Kinds.MACHINE, Kinds.ROLLOUT)
            .flatMap(kind -> all(kind).stream().map(Snapshot::resource))
            .toList());
  }

  PoolProgress progress() {
    return runs.progress().orElse(PoolProgress.NONE);
  }

  List<Preview.Change> preview() {
    return PoolPreview.of(runs, runs.stored(), progress(), now);
  }

  void reconcile() {
    run(reconciler -> reconciler.reconcile(this));
  }

  /** One run, after which the gateway and the Machines do what it asked. */
  void run(Function<PoolReconciler, Report> work) {
    report = runs.run(run -> work.apply(new PoolReconciler(run, now)));
    for (ChildResource child : runs.requested()) {
      OwnerReference owner = new OwnerReference(POOL.kind(), POOL.name(), runs.metadata().uid());
      admit(
          Json.text(child.document("default", List.of(owner))),
          Channel.forServices(InputLimits.DEFAULT));
    }
    runs.deletions().forEach(stored::remove);
    members().forEach(this::obey);
  }

  void act(Action.Verb verb, String target) {
    runs.ask(new Action("1", verb, null, List.of(), target, now, null));
    reconcile();
  }

  MachinePoolStatus status() {
    return runs.stored().details().orElseThrow();
  }

  List<Snapshot<MachineSpec, MachineStatus>> members() {
    return all(Kinds.MACHINE).stream()
        .filter(machine -> machine.spec().membership() != null)
        .toList();
  }

  List<PoolMembership> memberships() {
    return members().stream().map(machine -> machine.spec().membership()).toList();
  }

  /** {@code holding} are the conditions that are true beside Ready. */
  void report(ResourceKey key, String reason, Object details, String... holding) {
    Obstacle state = new Obstacle(reason, "It is " + reason, "");
    Report found =
        reason.equals("Ready")
            ? Report.ready(reason, state.message())
            : Report.waiting(reason, state);
    for (String type : holding) {
      found = found.withCondition(type, true, state);
    }
    stored.report(
        Kinds.named(key.kind()).orElseThrow(), "default", key.name(), found.withDetails(details));
  }

  <T extends Spec, E> List<Snapshot<T, E>> all(Kind<T, E> kind) {
    return stored.all(kind);
  }

  <T extends Spec, E> Optional<Snapshot<T, E>> find(Kind<T, E> kind, String name) {
    return stored.find(kind, "default", name);
  }

  @Override
  public Map<String, ProbeVerdict> probe(
      PoolHealthCheck check, Map<String, Integer> namedPorts, Map<String, ProbeTarget> members) {
    probed = members;
    return members.keySet().stream()
        .collect(
            toMap(
                name -> name,
                name ->
                    new ProbeVerdict(
                        health.getOrDefault(name, ProbeVerdict.Health.HEALTHY), "it was refused")));
  }

  @Override
  public void stopProbing() {
    probed = Map.of();
  }

  @Override
  public ScalingDecision scale(ScaledPool pool, ScalingState saved, Instant time) {
    return new ScalingDecision(
        recommended,
        new MachinePoolStatus.Autoscaling(recommended, "cpu", null, List.of()),
        Json.read("{}", ScalingState.class),
        Duration.ofSeconds(15));
  }

  @Override
  public void stopScaling() {}

  private void obey(Snapshot<MachineSpec, MachineStatus> machine) {
    PoolMembership asked = machine.spec().membership();
    String reason = stuck.getOrDefault(asked.template(), "Ready");
    PoolMembership.Standing before =
        machine.details().map(MachineStatus::membership).orElse(PoolMembership.Standing.NONE);
    ObjectRef host =
        machine
            .details()
            .map(MachineStatus::hostRef)
            .orElseGet(
                () ->
                    freeHostIn(
                        machine
                            .spec()
                            .hostSelector()
                            .matchLabels()
                            .get(MachinePoolSpec.ZONE_LABEL)));
    report(
        machine.key(),
        reason,
        Map.of(
            "available",
            true,
            "infrastructureReady",
            true,
            "nodeName",
            machine.name(),
            "talosAddress",
            "127.0.0.1",
            "hostRef",
            host,
            "membership",
            new PoolMembership.Standing(
                reason.equals("Ready") ? asked.orders() : before.done(),
                asked.care(),
                asked.targetPools(),
                0,
                0,
                false)));
  }

  private ObjectRef freeHostIn(String zone) {
    List<ObjectRef> taken =
        members().stream()
            .flatMap(machine -> machine.details().map(MachineStatus::hostRef).stream())
            .toList();
    return all(Kinds.HOST).stream()
        .filter(host -> host.details().orElseThrow().zone().equals(zone))
        .map(host -> new ObjectRef(host.name(), "default"))
        .filter(host -> !taken.contains(host))
        .findFirst()
        .orElseThrow();
  }

  private ResourceKey admit(String document, Channel channel) {
    Validation validation = Validation.of(Documents.read(document), channel);
    assertThat(validation.violations()).isEmpty();
    ValidDocument.Manifest manifest = validation.manifests().get(0);
    store(Kinds.named(manifest.key().kind()).orElseThrow(), manifest);
    return manifest.key();
  }

  private <S extends Spec> void store(Kind<S, ?> kind, ValidDocument.Manifest manifest) {
    String name = manifest.key().name();
    S spec = kind.specType().cast(manifest.spec());
    stored.apply(kind, "default", name, spec);
    Metadata metadata = find(kind, name).orElseThrow().metadata();
    stored.put(
        kind, metadata.withLabels(manifest.labels()).withOwnerReferences(manifest.owners()), spec);
  }
}
