package dev.slipway.reconciler.remote;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.reconciler.manifest.SourceFault;
import io.fabric8.kubernetes.client.KubernetesClientException;
import org.jspecify.annotations.Nullable;

/** A Secret of the management cluster, and the field of the spec that names it. */
public record SecretName(String namespace, String name, String field) {
  public static @Nullable SecretName of(
      String namespace, @Nullable SourceSecretRef ref, String field) {
    return ref == null ? null : new SecretName(namespace, ref.name(), field);
  }

  public SecretValues read(ManagementCluster management) {
    try {
      return management
          .secret(namespace, name)
          .map(secret -> new SecretValues(this, secret))
          .orElseThrow(() -> fault("does not exist in the namespace " + namespace));
    } catch (KubernetesClientException e) {
      throw SourceFault.unavailable(
          "The Secret " + name + " of " + field + " cannot be read now",
          "Check that the management cluster's API server answers.");
    }
  }

  public SourceFault fault(String problem) {
    return SourceFault.unavailable(
        "The Secret " + name + " of " + field + " " + problem,
        "Apply the Secret as docs/sources.md describes it; it is read again by itself.");
  }
}
