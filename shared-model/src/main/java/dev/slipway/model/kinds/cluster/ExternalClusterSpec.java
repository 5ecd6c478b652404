package dev.slipway.model.kinds.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Field;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cluster that Slipway did not build. It shares its names with Cluster.
 *
 * @param kubeconfigSecretRef the key of a Secret that holds its kubeconfig
 * @param values for the placeholders of Fleets, in place of theirs
 * @param maintenance left out, a Fleet's release may start at any time
 * @param tenants other namespaces whose Applications may deploy here
 */
public record ExternalClusterSpec(
    SecretKeyRef kubeconfigSecretRef,
    @Nullable ObjectNode values,
    @Nullable MaintenanceSchedule maintenance,
    List<Tenant> tenants)
    implements SelectableCluster {
  @Override
  public void check(Field spec) {
    kubeconfigSecretRef.check(spec.at("kubeconfigSecretRef"));
    Tenant.check(tenants, spec.at("tenants"));
    if (maintenance != null) {
      maintenance.check(spec.at("maintenance"));
    }
  }
}
