package dev.slipway.chaos.work;

import static java.util.stream.Collectors.toSet;

import dev.slipway.chaos.site.Patience;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Collection;
import java.util.Set;
import java.util.function.Predicate;

/** Waits for what a user expects to find in the workload cluster, whatever a status says. */
final class InCluster {
  private InCluster() {}

  static void awaitVersion(User user, String namespace, int version) {
    await(
        user,
        "version " + version + " in " + namespace,
        cluster ->
            String.valueOf(version)
                .equals(
                    cluster
                        .configMaps()
                        .inNamespace(namespace)
                        .withName("note")
                        .require()
                        .getData()
                        .get("version")));
  }

  /** These and no others, but for the one that Kubernetes puts in every namespace. */
  static void awaitConfigMaps(User user, String namespace, Collection<String> names) {
    await(
        user,
        "just " + names + " in " + namespace,
        cluster ->
            cluster.configMaps().inNamespace(namespace).list().getItems().stream()
                .map(configMap -> configMap.getMetadata().getName())
                .filter(name -> !name.equals("kube-root-ca.crt"))
                .collect(toSet())
                .equals(Set.copyOf(names)));
  }

  static void await(User user, String what, Predicate<KubernetesClient> condition) {
    try (KubernetesClient cluster = user.kubectl()) {
      Patience.until(what, () -> condition.test(cluster));
    }
  }
}
