package dev.slipway.pools;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The resources that a pool's spec names.
 *
 * @param templates by name; those that the pool remembers count too
 * @param check its own, or the one that it shares
 */
record References(
    Snapshot<ClusterSpec, ClusterStatus> cluster,
    Map<String, MachineTemplateSpec> templates,
    @Nullable PoolHealthCheck check,
    Map<String, Integer> namedPorts)
    implements Resolution {

  static Resolution resolve(
      ResourceReader lookup, MachinePoolSpec spec, Map<String, MachineTemplateSpec> remembered) {
    Snapshot<ClusterSpec, ClusterStatus> cluster =
        lookup.find(Kinds.CLUSTER, spec.clusterRef()).orElse(null);
    if (cluster == null) {
      return new Missing(
          "ClusterNotFound",
          "There is no Cluster named " + spec.clusterRef(),
          "Apply it, or check spec.clusterRef. An ExternalCluster has no pools.");
    }
    if (cluster.metadata().deleting()) {
      return new Missing(
          "ClusterDeleting",
          "Cluster " + spec.clusterRef() + " is being deleted",
          "Delete this MachinePool too.");
    }
    Map<String, MachineTemplateSpec> templates = new TreeMap<>(remembered);
    for (String name : spec.templates()) {
      lookup
          .find(Kinds.MACHINE_TEMPLATE, name)
          .ifPresent(found -> templates.put(name, found.spec()));
      if (!templates.containsKey(name)) {
        return Missing.template(name);
      }
    }
    String sharedWith = spec.autoHealing() == null ? null : spec.autoHealing().healthCheck();
    if (sharedWith == null) {
      return new References(cluster, templates, spec.healthCheck(), spec.namedPorts());
    }
    MachinePoolSpec other =
        lookup.find(Kinds.MACHINE_POOL, sharedWith).map(Snapshot::spec).orElse(null);
    if (other == null || other.healthCheck() == null) {
      return new Missing(
          "HealthCheckNotFound",
          "There is no MachinePool named " + sharedWith + " with a healthCheck",
          "Apply it, or check spec.autoHealing.healthCheck. No member is changed or healed until then.");
    }
    Map<String, Integer> ports = new TreeMap<>(other.namedPorts());
    ports.putAll(spec.namedPorts());
    return new References(cluster, templates, other.healthCheck(), ports);
  }
}
