package dev.slipway.promotion.fleet;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.refs.InCluster;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a Fleet's run decides on.
 *
 * @param clusters those that it selects, by name
 * @param children its own, by their cluster
 * @param pins the revision of each source; empty while one has yet to answer
 * @param firstRelease the number to begin with, which is above any from before a restore
 * @param named the resource of this kind and name, which may be newer than {@code children}
 * @param refusals why the gateway has refused to write a resource
 * @param queryLag how far back the policy's next reading may reach
 */
@RecordBuilder
record FleetObservation(
    Metadata fleet,
    FleetSpec spec,
    List<FleetCluster> clusters,
    Map<String, List<FleetChild>> children,
    Optional<Map<String, String>> pins,
    int firstRelease,
    Function<String, Optional<Snapshot<RolloutSpec, RolloutStatus>>> rollouts,
    BiFunction<Kind<? extends InCluster, ?>, String, Optional<FleetChild>> named,
    Map<String, String> refusals,
    Duration queryLag,
    List<Action> actions,
    @Nullable String approvedDigest,
    Instant now)
    implements FleetObservationBuilder.With {

  List<FleetChild> childrenIn(String cluster) {
    return children.getOrDefault(cluster, List.of());
  }
}
