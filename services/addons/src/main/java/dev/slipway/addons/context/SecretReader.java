package dev.slipway.addons.context;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;

/**
 * The Secrets of a set's namespace in the management cluster. Each method throws
 * IllegalArgumentException, saying what is missing.
 */
public interface SecretReader {
  Secret named(String name);

  default String value(SecretKeyRef ref) {
    return valueIn(named(ref.name()), ref.key());
  }

  static String valueIn(Secret secret, String key) {
    return ManagementCluster.value(secret, key)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "there is no key " + key + " of the Secret " + secret.getMetadata().getName()));
  }

  static SecretReader of(ManagementCluster management, String namespace) {
    return name -> {
      try {
        return management
            .secret(namespace, name)
            .orElseThrow(() -> new IllegalArgumentException("there is no Secret " + name));
      } catch (KubernetesClientException e) {
        throw new IllegalArgumentException(
            "the Secret "
                + name
                + " cannot be read from the management cluster: "
                + ErrorMessages.describe(e),
            e);
      }
    };
  }
}
