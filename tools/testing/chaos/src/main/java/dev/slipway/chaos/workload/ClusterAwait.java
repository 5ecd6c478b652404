package dev.slipway.chaos.workload;

import static java.util.stream.Collectors.toSet;

import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.site.Eventually;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.Collection;
import java.util.Set;
import java.util.function.Predicate;

/** Waits for what a user expects to find in the workload cluster, whatever a status says. */
final class ClusterAwait {
  private ClusterAwait() {}

  static void awaitVersion(ChaosUser user, String namespace, int version) {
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
  static void awaitConfigMaps(ChaosUser user, String namespace, Collection<String> names) {
    await(
        user,
        "just " + names + " in " + namespace,
        cluster ->
            cluster.configMaps().inNamespace(namespace).list().getItems().stream()
                .map(ConfigMap::getMetadata)
                .filter(found -> names.contains(found.getName()) || !isForgotten(user, found))
                .map(ObjectMeta::getName)
                .filter(name -> !name.equals("kube-root-ca.crt"))
                .collect(toSet())
                .equals(Set.copyOf(names)));
  }

  /** A restore drops an object from its Application's inventory, and then nothing prunes it. */
  private static boolean isForgotten(ChaosUser user, ObjectMeta object) {
    Instant second = Instant.parse(object.getCreationTimestamp());
    return user.journal().all(UserEvent.CommitsLost.class).stream()
        .anyMatch(loss -> second.plusSeconds(1).isAfter(loss.from()) && second.isBefore(loss.to()));
  }

  static void await(ChaosUser user, String what, Predicate<KubernetesClient> condition) {
    try (KubernetesClient cluster = user.kubectl()) {
      Eventually.until(what, () -> condition.test(cluster));
    }
  }
}
