package dev.slipway.gateway.diff;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.gateway.admission.ApplyPlan;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Desired;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.SelectableCluster;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.Placeholders;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The resources that a diff must also ask about, because a Fleet ties them to the request's. */
final class FleetEffects {
  private FleetEffects() {}

  /** The Clusters as a Fleet's versions will leave them. Their Machines then tell what reboots. */
  static Stream<ApplyPlan.Step> raisedClusters(SpecCatalog catalog, Desired fleet) {
    if (!fleet.kind().equals(Kinds.FLEET.name()) || fleet.metadata().deleting()) {
      return Stream.empty();
    }
    FleetSpec spec = Kinds.FLEET.readSpec(fleet.spec());
    return spec.versions() == null
        ? Stream.empty()
        : catalog
            .page(Kinds.CLUSTER.name(), fleet.metadata().namespace(), "", Integer.MAX_VALUE)
            .stream()
            .filter(cluster -> spec.clusterSelector().matches(cluster.metadata().labels()))
            .flatMap(cluster -> raised(cluster, fleet.metadata().name(), spec).stream());
  }

  /** A cluster's labels and values reach the Fleets that select it. */
  static Stream<Desired> fleetsOf(SpecCatalog catalog, List<ApplyPlan.Step> proposed) {
    return proposed.stream()
        .filter(
            step ->
                step.effect() != Accepted.Effect.UNCHANGED
                    && ParsedDesired.of(step.desired()).spec() instanceof SelectableCluster)
        .map(step -> step.desired().metadata().namespace())
        .distinct()
        .flatMap(
            namespace ->
                catalog.page(Kinds.FLEET.name(), namespace, "", Integer.MAX_VALUE).stream());
  }

  private static Optional<ApplyPlan.Step> raised(Desired cluster, String name, FleetSpec fleet) {
    ClusterSpec spec = Kinds.CLUSTER.readSpec(cluster.spec());
    Metadata own = cluster.metadata();
    Field faults = Field.root();
    JsonNode versions =
        new Placeholders(
                own.name(),
                own.labels(),
                Placeholders.merged(
                    fleet.values(), requireNonNullElse(spec.values(), Json.object())))
            .fill(Json.tree(requireNonNull(fleet.versions())), faults);
    ClusterSpec raised =
        spec.atLeast(
            versions.path("talosVersion").textValue(),
            versions.path("kubernetesVersion").textValue());
    raised.check(faults);
    // The Fleet's own answer says why a cluster would be held.
    return spec.followsVersionsOf(name) && faults.faults().isEmpty() && !raised.equals(spec)
        ? Optional.of(
            new ApplyPlan.Step(
                cluster.with(own.withGeneration(own.generation() + 1), Json.tree(raised)),
                Accepted.Effect.UPDATED))
        : Optional.empty();
  }
}
