package dev.slipway.model.kinds.refs;

import dev.slipway.model.Spec;
import java.util.Optional;

/** The spec of a resource that belongs to the cluster that it names. */
public interface InCluster extends Spec {
  String clusterRef();

  @Override
  default Optional<String> cluster(String resourceName) {
    return Optional.of(clusterRef());
  }
}
