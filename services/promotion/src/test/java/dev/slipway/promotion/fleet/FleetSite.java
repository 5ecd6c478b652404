package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.Field;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.cluster.SelectableCluster;
import dev.slipway.model.kinds.fleet.FleetSourceStatus;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.refs.InCluster;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.yaml.Documents;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One Fleet, with a gateway, clusters and owners of children that do what a test says. */
final class FleetSite {
  static final String SPEC =
      """
      clusterSelector: {matchLabels: {role: store}}
      values: {replicas: 2}
      applications:
        - name: shop
          source:
            git:
              url: https://git.example.com/shop.git
              chart: {values: {replicas: "${values.replicas}", store: "in ${cluster.name}"}}
      promotion:
        stages:
          - {name: lab, matchLabels: {ring: lab}, duration: 30m}
          - {name: early, matchLabels: {ring: early}, maxConcurrent: 1, maxAbsent: 1}
          - {name: rest, maxAbsent: 1}
      """;

  private static final ContentCache CONTENTS = new ContentCache();
  private static final Map<String, FleetSpec> SPECS = new ConcurrentHashMap<>();

  final TestResources resources = new TestResources();
  final TestRun<FleetSpec, FleetStatus, FleetProgress> run;

  /**
   * The reason that a child in a cluster reports for a commit, as "CLUSTER COMMIT"; else it is
   * Ready.
   */
  final Map<String, String> troubles = new HashMap<>();

  /** The clusters whose children do not report. */
  final Set<String> slow = new HashSet<>();

  /** Each write, as "CLUSTER COMMIT", "CLUSTER add-ons" or "CLUSTER TALOS KUBERNETES". */
  final List<String> writes = new ArrayList<>();

  final List<String> deleted = new ArrayList<>();
  Instant now = Instant.parse("2030-01-07T12:00:00Z");
  String head = "c1";
  FleetController controller = new FleetController();
  Report report;
  HeldPlan held;
  private FleetProgress progress = FleetProgress.NONE;
  private int uids;

  FleetSite(String spec) {
    resources.apply(Kinds.FLEET, "default", "stores", spec(spec));
    run = new TestRun<>(resources, Kinds.FLEET, FleetProgress.class, "default", "stores");
  }

  /** A cluster in each stage, all on the first release. */
  static FleetSite running(String spec) {
    FleetSite site = new FleetSite(spec);
    List.of("lab", "early", "rest")
        .forEach(ring -> site.cluster(ring + "-1", "role=store,ring=" + ring));
    site.finish();
    assertThat(site.reason()).isEqualTo("Ready");
    site.writes.clear();
    return site;
  }

  static FleetSpec spec(String yaml) {
    return SPECS.computeIfAbsent(yaml, unused -> read(yaml, FleetSpec.class));
  }

  static <T> T read(String yaml, Class<T> type) {
    Field field = Field.root();
    return StructureCheck.bind(Documents.read(yaml).get(0).content(), type, field)
        .orElseThrow(() -> new AssertionError(field.faults()));
  }

  void cluster(String name, String labels) {
    cluster(
        name, labels, new ExternalClusterSpec(new SecretKeyRef("s", "k"), null, null, List.of()));
  }

  void cluster(String name, String labels, SelectableCluster spec) {
    Map<String, String> parsed =
        Stream.of(labels.split(","))
            .map(pair -> pair.split("="))
            .collect(toMap(pair -> pair[0], pair -> pair[1]));
    Kind<?, ?> kind = spec instanceof ClusterSpec ? Kinds.CLUSTER : Kinds.EXTERNAL_CLUSTER;
    store(kind, name, parsed, List.of(), spec);
    reach(name, true);
  }

  void values(String cluster, String yaml) {
    Snapshot<?, ?> old = clusterNamed(cluster);
    store(
        Kinds.EXTERNAL_CLUSTER,
        cluster,
        old.metadata().labels(),
        List.of(),
        new ExternalClusterSpec(
            new SecretKeyRef("s", "k"), read(yaml, ObjectNode.class), null, List.of()));
    reach(cluster, true);
  }

  /** A Cluster's nodes then run what its spec says. */
  void reach(String name, boolean reachable) {
    Snapshot<?, ?> cluster = clusterNamed(name);
    ClusterStatus details =
        cluster.spec() instanceof ClusterSpec spec
            ? Json.read(
                Json.object()
                    .put("talosVersion", spec.talosVersion())
                    .put("kubeletVersion", spec.kubernetesVersion()),
                ClusterStatus.class)
            : null;
    setStatus(cluster, "Ready", reachable ? "Ready" : "ClusterUnreachable", details);
  }

  Snapshot<?, ?> clusterNamed(String name) {
    return Stream.of(Kinds.CLUSTER, Kinds.EXTERNAL_CLUSTER)
        .flatMap(kind -> resources.find(kind, "default", name).stream())
        .findFirst()
        .orElseThrow();
  }

  List<Snapshot<ApplicationSpec, ApplicationStatus>> applications() {
    return resources.all(Kinds.APPLICATION);
  }

  /** The commit that each cluster's Application asks for. */
  Map<String, String> commits() {
    return applications().stream()
        .collect(
            toMap(
                child -> child.spec().clusterRef(),
                child -> String.valueOf(child.spec().source().git().revision()),
                (one, other) -> one));
  }

  /** Runs everything until nothing more happens at this time. */
  void settle() {
    for (int round = 0, quiet = 0; quiet < 3; round++) {
      assertThat(round).as("rounds").isLessThan(100);
      int before = writes.size() + deleted.size();
      report = run.run(each -> controller.reconcile(each, now));
      held = report.held();
      carryOut(run.requested(), run.deletions());
      answer();
      quiet = writes.size() + deleted.size() == before ? quiet + 1 : 0;
    }
  }

  /** Lets every stage's duration go by. */
  void finish() {
    settle();
    for (int hour = 0; hour < 3; hour++) {
      now = now.plus(Duration.ofHours(1));
      settle();
    }
  }

  /** One run of the planner alone, which is quick. Its requests may be lost. */
  FleetPlan plan(List<Action> actions, boolean delivered) {
    Snapshot<FleetSpec, FleetStatus> fleet = run.stored();
    FleetReader reader = new FleetReader(run, fleet.metadata(), fleet.spec());
    FleetObservation seen =
        reader
            .observe(
                reader.clusters(now), Optional.of(Map.of(FleetHistoriesTest.SOURCE, head)), 1, now)
            .withActions(actions)
            .withApprovedDigest(run.approvedDigest());
    FleetPlan plan = FleetPlanner.plan(progress, seen, CONTENTS);
    progress = plan.progress();
    held = plan.held();
    report = FleetReports.of(seen, plan, Optional.empty());
    if (delivered) {
      carryOut(
          plan.writes(),
          plan.deletions().stream()
              .map(child -> child.kind().key("default", child.name()))
              .toList());
    }
    return plan;
  }

  void restart() {
    progress = Json.read(Json.text(progress), FleetProgress.class);
    controller = new FleetController();
  }

  void approve() {
    run.approve(requireNonNull(held));
    settle();
  }

  void ask(Action.Verb verb) {
    run.ask(verb);
    settle();
  }

  String reason() {
    return report.readiness().reason();
  }

  String message() {
    return report.readiness().message();
  }

  FleetStatus status() {
    return (FleetStatus) report.details();
  }

  /** The owners report on the children's present specs. */
  void answer() {
    resources
        .all(Kinds.FLEET_SOURCE)
        .forEach(source -> setStatus(source, "Ready", "Ready", new FleetSourceStatus(head)));
    Stream<Snapshot<? extends InCluster, ?>> children =
        Stream.concat(applications().stream(), resources.all(Kinds.ADDON_SET).stream());
    children
        .filter(child -> !slow.contains(child.spec().clusterRef()))
        .forEach(
            child -> {
              String cluster = child.spec().clusterRef();
              boolean away =
                  resources
                      .find(Kinds.EXTERNAL_CLUSTER, "default", cluster)
                      .filter(found -> !found.ready())
                      .isPresent();
              setStatus(
                  child,
                  "Any",
                  away
                      ? "ClusterUnreachable"
                      : troubles.getOrDefault(describe(child.name(), child.spec()), "Ready"),
                  null);
            });
  }

  <S extends Spec> void setStatus(
      Snapshot<S, ?> resource, String phase, String reason, Object details) {
    Condition ready =
        new Condition(
            Condition.READY,
            reason.equals("Ready") ? Condition.Truth.TRUE : Condition.Truth.FALSE,
            reason,
            reason,
            null,
            now);
    Condition reachable =
        new Condition(
            ClusterStatus.API_REACHABLE,
            reason.equals("ClusterUnreachable") ? Condition.Truth.FALSE : Condition.Truth.TRUE,
            reason,
            reason,
            null,
            now);
    Resource old = resource.resource();
    Status status =
        new Status(
            old.metadata().generation(),
            phase,
            List.of(ready, reachable),
            null,
            List.of(),
            Json.object());
    resources.put(
        new Snapshot<>(
            new Resource(old.apiVersion(), old.kind(), old.metadata(), old.spec(), status),
            resource.spec(),
            Optional.ofNullable(details)));
  }

  /** The old status stays, as it does until an owner reports. */
  void store(
      Kind<?, ?> kind,
      String name,
      Map<String, String> labels,
      List<OwnerReference> owners,
      Spec spec) {
    Optional<? extends Snapshot<?, ?>> old = resources.find(kind, "default", name);
    long generation =
        old.map(found -> found.metadata().generation() + (found.spec().equals(spec) ? 0 : 1))
            .orElse(1L);
    Metadata metadata =
        new Metadata(
            name,
            "default",
            old.map(found -> found.metadata().uid()).orElseGet(() -> "uid-" + uids++),
            generation,
            "1",
            now,
            null,
            labels,
            Map.of(),
            owners);
    Resource resource =
        Resource.of(
            Desired.of(kind.name(), metadata, Json.object()),
            old.map(Snapshot::status).orElse(null));
    resources.put(new Snapshot<>(resource, spec, old.flatMap(Snapshot::details)));
  }

  private void carryOut(List<ChildResource> requests, List<ResourceKey> deletions) {
    for (ChildResource child : requests) {
      Optional<? extends Snapshot<?, ?>> old =
          resources.find(child.kind(), "default", child.name());
      boolean cluster = child.kind().equals(Kinds.CLUSTER);
      if (!cluster
          && old.filter(found -> found.metadata().ownerReferences().isEmpty()).isPresent()) {
        assertThat(child.adopts()).as("the version of a user's resource").isNotNull();
      }
      store(
          child.kind(),
          child.name(),
          child.labels(),
          cluster
              ? List.of()
              : List.of(new OwnerReference("Fleet", "stores", run.stored().metadata().uid())),
          child.spec());
      if (!child.kind().equals(Kinds.FLEET_SOURCE) && !child.kind().equals(Kinds.ROLLOUT)) {
        writes.add(describe(child.name(), child.spec()));
      }
    }
    for (ResourceKey key : deletions) {
      resources.remove(key);
      deleted.add(key.name());
    }
  }

  private static String describe(String name, Spec spec) {
    if (spec instanceof ClusterSpec cluster) {
      return name + " " + cluster.talosVersion() + " " + cluster.kubernetesVersion();
    }
    return ((InCluster) spec).clusterRef()
        + " "
        + (spec instanceof ApplicationSpec application
            ? application.source().followed().orElseThrow().revision()
            : "add-ons");
  }
}
