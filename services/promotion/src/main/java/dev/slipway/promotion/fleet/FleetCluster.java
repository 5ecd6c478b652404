package dev.slipway.promotion.fleet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A cluster that a Fleet selects, as it is now.
 *
 * @param absence why it cannot be reached or changed
 * @param nodes only for a Cluster that takes its versions from this Fleet
 * @param unowned its Applications and AddonSets that a user has written
 */
record FleetCluster(
    String name,
    Map<String, String> labels,
    ObjectNode values,
    @Nullable String absence,
    MaintenanceSchedule.@Nullable Closure closure,
    @Nullable Nodes nodes,
    Supplier<List<FleetChild>> unowned) {

  /** {@code blocked}: it has refused its spec, or a change has failed on a node. */
  record Nodes(
      ClusterSpec spec, ClusterStatus status, boolean ready, boolean blocked, String message) {}

  FleetMember.Inputs inputsFrom(int release) {
    return new FleetMember.Inputs(release, labels, values);
  }
}
