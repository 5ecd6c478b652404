package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.cluster.ExternalClusterStatus;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.kinds.cluster.SelectableCluster;
import dev.slipway.model.kinds.fleet.FleetSourceSpec;
import dev.slipway.model.kinds.fleet.FleetSourceStatus;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.refs.InCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the clusters and the children of a Fleet, for a run or a preview. */
record FleetReader(ResourceReader resources, Metadata fleet, FleetSpec spec) {
  private static final Index<ClusterSpec, ClusterStatus> CLUSTERS =
      new Index<>(Kinds.CLUSTER, FleetReader::namespaceOf);
  private static final Index<ExternalClusterSpec, ExternalClusterStatus> EXTERNAL_CLUSTERS =
      new Index<>(Kinds.EXTERNAL_CLUSTER, FleetReader::namespaceOf);
  private static final Index<ApplicationSpec, ApplicationStatus> APPLICATIONS =
      new Index<>(Kinds.APPLICATION, FleetReader::fleetOf);
  private static final Index<AddonSetSpec, AddonSetStatus> ADDON_SETS =
      new Index<>(Kinds.ADDON_SET, FleetReader::fleetOf);
  private static final Index<RolloutSpec, RolloutStatus> ROLLOUTS =
      new Index<>(Kinds.ROLLOUT, FleetReader::fleetOf);
  private static final Index<FleetSourceSpec, FleetSourceStatus> SOURCES =
      new Index<>(Kinds.FLEET_SOURCE, FleetReader::fleetOf);

  List<FleetCluster> clusters(Instant now) {
    // Clusters that share a schedule share its answer, which takes a search.
    Map<MaintenanceSchedule, Optional<MaintenanceSchedule.Closure>> closures = new HashMap<>();
    Stream<Snapshot<? extends SelectableCluster, ?>> all =
        Stream.concat(
            resources.list(CLUSTERS, fleet.namespace()).stream(),
            resources.list(EXTERNAL_CLUSTERS, fleet.namespace()).stream());
    return all.filter(
            cluster ->
                !cluster.metadata().deleting()
                    && spec.clusterSelector().matches(cluster.metadata().labels()))
        .map(
            cluster -> {
              MaintenanceSchedule schedule = cluster.spec().maintenance();
              Optional<MaintenanceSchedule.Closure> closure =
                  schedule == null || MaintenanceSchedule.isOpenedByHand(cluster.metadata(), now)
                      ? Optional.empty()
                      : closures.computeIfAbsent(
                          schedule, unused -> cluster.spec().closure(cluster.metadata(), now));
              return new FleetCluster(
                  cluster.name(),
                  cluster.metadata().labels(),
                  requireNonNullElse(cluster.spec().values(), Json.object()),
                  absenceOf(cluster),
                  closure.orElse(null),
                  nodesOf(cluster),
                  () -> unownedIn(cluster.name()));
            })
        .sorted(Comparator.comparing(FleetCluster::name))
        .toList();
  }

  Map<String, List<FleetChild>> children() {
    return Stream.concat(
            resources.list(ADDON_SETS, fleet.uid()).stream().map(FleetChild::of),
            resources.list(APPLICATIONS, fleet.uid()).stream().map(FleetChild::of))
        .collect(groupingBy(child -> child.spec().clusterRef()));
  }

  List<Snapshot<RolloutSpec, RolloutStatus>> rollouts() {
    return resources.list(ROLLOUTS, fleet.uid());
  }

  List<Snapshot<FleetSourceSpec, FleetSourceStatus>> sources() {
    return resources.list(SOURCES, fleet.uid());
  }

  FleetObservation observe(
      List<FleetCluster> clusters,
      Optional<Map<String, String>> pins,
      int firstRelease,
      Instant now) {
    Duration queryLag =
        Optional.ofNullable(spec.promotion().policyRef())
            .flatMap(name -> resources.find(Kinds.PROMOTION_POLICY, name))
            .map(policy -> policy.spec().interval().plus(policy.spec().queryDelay()))
            .orElse(Duration.ZERO);
    return new FleetObservation(
        fleet,
        spec,
        clusters,
        children(),
        pins,
        firstRelease,
        name -> resources.find(Kinds.ROLLOUT, name),
        (kind, name) -> resources.find(kind, name).map(FleetChild::of),
        Map.of(),
        queryLag,
        List.of(),
        null,
        now);
  }

  private List<FleetChild> unownedIn(String cluster) {
    Stream<Snapshot<? extends InCluster, ?>> all =
        Stream.concat(
            resources.inCluster(Kinds.ADDON_SET, cluster).stream(),
            resources.inCluster(Kinds.APPLICATION, cluster).stream());
    return all.filter(found -> found.metadata().ownerReferences().isEmpty())
        .map(FleetChild::of)
        .toList();
  }

  private static @Nullable String absenceOf(Snapshot<?, ?> cluster) {
    if (cluster.status().suspended()) {
      return "It is suspended";
    }
    Condition reachable =
        cluster.status().condition(ClusterStatus.API_REACHABLE).orElseGet(cluster::readyCondition);
    return reachable.holds() ? null : reachable.message();
  }

  private FleetCluster.@Nullable Nodes nodesOf(Snapshot<?, ?> cluster) {
    return cluster.spec() instanceof ClusterSpec own && own.followsVersionsOf(fleet.name())
        ? new FleetCluster.Nodes(
            own,
            cluster.details().map(ClusterStatus.class::cast).orElse(ClusterStatus.NONE),
            cluster.ready(),
            cluster.observed() && cluster.status().phase().equals("Blocked"),
            cluster.observed()
                ? cluster.readyCondition().message()
                : "It has not reported on its newest spec")
        : null;
  }

  private static Set<String> namespaceOf(Snapshot<?, ?> cluster) {
    return Set.of(cluster.key().namespace());
  }

  private static Set<String> fleetOf(Snapshot<?, ?> child) {
    return child.metadata().ownerReferences().stream()
        .filter(owner -> owner.kind().equals(Kinds.FLEET.name()))
        .map(OwnerReference::uid)
        .collect(toSet());
  }
}
