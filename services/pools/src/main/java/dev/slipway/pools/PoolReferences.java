package dev.slipway.pools;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pools.plan.PoolReason;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The resources that a pool's spec names.
 *
 * @param templates by name; those that the pool remembers count too
 * @param check its own, or the one that it shares
 */
record PoolReferences(
    Snapshot<ClusterSpec, ClusterStatus> cluster,
    Map<String, MachineTemplateSpec> templates,
    @Nullable PoolHealthCheck check,
    Map<String, Integer> namedPorts)
    implements ResolvedReferences {

  static ResolvedReferences resolve(
      ResourceReader reader, MachinePoolSpec spec, Map<String, MachineTemplateSpec> remembered) {
    Snapshot<ClusterSpec, ClusterStatus> cluster =
        reader.find(Kinds.CLUSTER, spec.clusterRef()).orElse(null);
    if (cluster == null) {
      return new Missing(
          PoolReason.CLUSTER_NOT_FOUND.because("There is no Cluster named " + spec.clusterRef()));
    }
    if (cluster.metadata().deleting()) {
      String message = "Cluster " + spec.clusterRef() + " is being deleted";
      return new Missing(PoolReason.CLUSTER_DELETING.because(message));
    }
    Map<String, MachineTemplateSpec> templates = new TreeMap<>(remembered);
    for (String name : spec.templates()) {
      reader
          .find(Kinds.MACHINE_TEMPLATE, name)
          .ifPresent(found -> templates.put(name, found.spec()));
      if (!templates.containsKey(name)) {
        return Missing.template(name);
      }
    }
    String sharedWith = spec.autoHealing() == null ? null : spec.autoHealing().healthCheck();
    if (sharedWith == null) {
      return new PoolReferences(cluster, templates, spec.healthCheck(), spec.namedPorts());
    }
    MachinePoolSpec other =
        reader.find(Kinds.MACHINE_POOL, sharedWith).map(Snapshot::spec).orElse(null);
    if (other == null || other.healthCheck() == null) {
      String message = "There is no MachinePool named " + sharedWith + " with a healthCheck";
      return new Missing(PoolReason.HEALTH_CHECK_NOT_FOUND.because(message));
    }
    Map<String, Integer> ports = new TreeMap<>(other.namedPorts());
    ports.putAll(spec.namedPorts());
    return new PoolReferences(cluster, templates, other.healthCheck(), ports);
  }
}
