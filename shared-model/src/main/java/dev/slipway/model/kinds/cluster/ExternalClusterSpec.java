package dev.slipway.model.kinds.cluster;

import dev.slipway.model.Field;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.util.Optional;

/**
 * A cluster that Slipway did not build. It shares its names with Cluster.
 *
 * @param kubeconfigSecretRef the key of a Secret that holds its kubeconfig
 */
public record ExternalClusterSpec(SecretKeyRef kubeconfigSecretRef) implements Spec {
  @Override
  public void check(Field spec) {
    kubeconfigSecretRef.check(spec.at("kubeconfigSecretRef"));
  }

  @Override
  public Optional<String> cluster(String resourceName) {
    return Optional.of(resourceName);
  }
}
