package dev.slipway.pools;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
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
import dev.slipway.pools.probe.Target;
import dev.slipway.pools.probe.Verdict;
import dev.slipway.pools.scale.Decision;
import dev.slipway.pools.scale.ScaledPool;
import dev.slipway.pools.scale.ScalingState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The resources around one pool, in memory. Specs and children pass the real admission rules, and a
 * Machine does at once what it is asked.
 */
final class Surroundings implements ResourceReader, Senses {
  private static final ResourceKey POOL = Kinds.MACHINE_POOL.key("default", "general");

  final Map<ResourceKey, Resource> stored = new LinkedHashMap<>();
  final Map<String, Verdict.Health> health = new HashMap<>();

  /** By template, the reason with which its Machines get no further. */
  final Map<String, String> stuck = new HashMap<>();

  PoolProgress progress = PoolProgress.NONE;
  Map<String, Target> probed = Map.of();
  Report report;
  HeldPlan approved;
  int recommended;
  Instant now = Instant.parse("2030-01-01T00:00:00Z");

  Surroundings() {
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
    store(key, Map.of(), List.of(), new HostSpec());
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
            null));
  }

  void template(String name, String spec) {
    apply("MachineTemplate", name, spec);
  }

  void pool(String fields) {
    apply("MachinePool", POOL.name(), "{clusterRef: edge, " + fields + "}");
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
    for (int runs = 0, quiet = 0; quiet < 3; runs++) {
      assertThat(runs).as("runs").isLessThan(60);
      Step step = steering().steer(this, plan -> plan.equals(approved));
      PoolProgress earlier = progress;
      Map<ResourceKey, Resource> before = Map.copyOf(stored);
      take(step);
      if (step.news()) {
        results.add(Outcomes.of(step.outcomes()));
      }
      quiet = Json.same(earlier, progress) && before.equals(stored) ? quiet + 1 : 0;
    }
    return results;
  }

  Steering steering() {
    return new Steering(
        this, find(Kinds.MACHINE_POOL, POOL.name()).orElseThrow(), all(Kinds.HOST), progress, now);
  }

  List<Preview.Change> preview() {
    return PoolPreview.of(
        this, find(Kinds.MACHINE_POOL, POOL.name()).orElseThrow(), all(Kinds.HOST), progress, now);
  }

  void take(Step step) {
    progress = Json.read(Json.text(step.progress()), PoolProgress.class);
    report = step.report();
    if (report.details() != null) {
      report(POOL, report.readiness().reason(), report.details());
    }
    for (ChildResource child : step.requests()) {
      Map<String, Object> metadata =
          Map.of(
              "name",
              child.name(),
              "namespace",
              "default",
              "labels",
              child.labels(),
              "ownerReferences",
              List.of(
                  new OwnerReference(POOL.kind(), POOL.name(), stored.get(POOL).metadata().uid())));
      admit(
          Json.text(
              Map.of(
                  "apiVersion",
                  Kind.API_VERSION,
                  "kind",
                  child.kind().name(),
                  "metadata",
                  metadata,
                  "spec",
                  child.spec())),
          Channel.forServices(InputLimits.DEFAULT));
    }
    step.deletions().forEach(stored::remove);
    members().forEach(this::obey);
  }

  void act(Action.Verb verb, String target) {
    Action action = new Action("1", verb, null, List.of(), target, now);
    assertThat(progress.objectionTo(action)).isEmpty();
    progress = progress.after(action);
  }

  MachinePoolStatus status() {
    return (MachinePoolStatus) report.details();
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
    Resource resource = stored.get(key);
    Condition ready =
        new Condition(
            Condition.READY,
            reason.equals("Ready") ? Condition.Truth.TRUE : Condition.Truth.FALSE,
            reason,
            "It is " + reason,
            null,
            Instant.EPOCH);
    Status status =
        new Status(
            resource.metadata().generation(),
            reason,
            Stream.concat(
                    Stream.of(ready),
                    Stream.of(holding)
                        .map(
                            type ->
                                new Condition(
                                    type, Condition.Truth.TRUE, type, "", null, Instant.EPOCH)))
                .toList(),
            null,
            List.of(),
            (ObjectNode) Json.tree(details));
    stored.put(
        key,
        new Resource(
            resource.apiVersion(), resource.kind(), resource.metadata(), resource.spec(), status));
  }

  <T extends Spec, E> List<Snapshot<T, E>> all(Kind<T, E> kind) {
    return stored.keySet().stream()
        .filter(key -> key.kind().equals(kind.name()))
        .flatMap(key -> find(kind, key.name()).stream())
        .toList();
  }

  @Override
  public ResourceKey key() {
    return POOL;
  }

  @Override
  public <T extends Spec, E> Optional<Snapshot<T, E>> find(Kind<T, E> kind, String name) {
    return Optional.ofNullable(stored.get(kind.key("default", name)))
        .map(
            resource ->
                new Snapshot<>(
                    resource,
                    kind.readSpec(resource.spec()),
                    Optional.of(resource.status())
                        .filter(status -> status.observedGeneration() > 0)
                        .map(kind::readDetails)));
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> inCluster(Kind<T, E> kind, String clusterName) {
    return all(kind);
  }

  @Override
  public Map<String, Verdict> probe(
      PoolHealthCheck check, Map<String, Integer> namedPorts, Map<String, Target> members) {
    probed = members;
    return members.keySet().stream()
        .collect(
            toMap(
                name -> name,
                name ->
                    new Verdict(
                        health.getOrDefault(name, Verdict.Health.HEALTHY), "it was refused")));
  }

  @Override
  public void stopProbing() {
    probed = Map.of();
  }

  @Override
  public Decision scale(ScaledPool pool, ScalingState saved, Instant time) {
    return new Decision(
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

  private ResourceKey admit(String document, Channel door) {
    Validation validation = Validation.of(Documents.read(document), door);
    assertThat(validation.violations()).isEmpty();
    ValidDocument.Manifest manifest = validation.manifests().get(0);
    store(manifest.key(), manifest.labels(), manifest.owners(), manifest.spec());
    return manifest.key();
  }

  private void store(
      ResourceKey key, Map<String, String> labels, List<OwnerReference> owners, Spec spec) {
    Resource before = stored.get(key);
    long generation =
        before == null
            ? 1
            : before.metadata().generation() + (Json.same(before.spec(), spec) ? 0 : 1);
    Metadata metadata =
        new Metadata(
            key.name(),
            key.namespace(),
            "uid-" + key.name(),
            generation,
            "",
            Instant.EPOCH,
            null,
            labels,
            Map.of(),
            owners);
    stored.put(
        key,
        Resource.of(
            Desired.of(key.kind(), metadata, Json.tree(spec)),
            before == null ? null : before.status()));
  }

  @Override
  public <T extends Spec, E> List<Snapshot<T, E>> list(Index<T, E> index, String value) {
    return all(index.kind()).stream()
        .filter(each -> index.values().apply(each).contains(value))
        .toList();
  }
}
