package dev.slipway.reconciler.source;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import io.fabric8.kubernetes.client.KubernetesClientException;
import org.jspecify.annotations.Nullable;

/** A Secret of the management cluster, and the field of the spec that names it. */
public record SourceSecretName(String namespace, String name, String field) {
  public static @Nullable SourceSecretName of(
      String namespace, @Nullable SourceSecretRef ref, String field) {
    return ref == null ? null : new SourceSecretName(namespace, ref.name(), field);
  }

  public SourceSecret read(ManagementCluster management) {
    try {
      return management
          .secret(namespace, name)
          .map(secret -> new SourceSecret(this, secret))
          .orElseThrow(() -> fault("does not exist in the namespace " + namespace));
    } catch (KubernetesClientException e) {
      throw SourceException.unavailable(
          "The Secret " + name + " of " + field + " cannot be read now",
          "Check that the management cluster's API server answers.");
    }
  }

  public SourceException fault(String problem) {
    return SourceException.unavailable(
        "The Secret " + name + " of " + field + " " + problem,
        "Apply the Secret as docs/guides/deploy-from-git.md describes it; it is read again by itself.");
  }
}
