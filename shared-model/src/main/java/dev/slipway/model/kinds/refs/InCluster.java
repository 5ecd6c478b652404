package dev.slipway.model.kinds.refs;

import dev.slipway.model.Spec;
import java.util.Optional;

/**
 * The spec of a resource that belongs to the cluster that it names. A tenant's resources are
 * grouped by the whole {@link ClusterRef}, so they are never listed among the owner's.
 */
public interface InCluster extends Spec {
  String clusterRef();

  @Override
  default Optional<String> cluster(String resourceName) {
    return Optional.of(clusterRef());
  }
}
