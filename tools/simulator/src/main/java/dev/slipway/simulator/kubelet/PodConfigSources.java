package dev.slipway.simulator.kubelet;

import io.fabric8.kubernetes.api.model.EnvFromSource;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the ConfigMaps and Secrets without which a Pod cannot start. */
final class PodConfigSources {
  private record Source(boolean secret, String name, @Nullable Boolean optional) {}

  private PodConfigSources() {}

  /** Names the first one that does not exist. */
  static Optional<String> missing(Pod pod, KubernetesClient client) {
    String namespace = pod.getMetadata().getNamespace();
    return sources(pod).stream()
        .filter(source -> !Objects.equals(source.optional(), true))
        .filter(
            source ->
                (source.secret()
                        ? client.secrets().inNamespace(namespace).withName(source.name()).get()
                        : client.configMaps().inNamespace(namespace).withName(source.name()).get())
                    == null)
        .map(source -> (source.secret() ? "secret \"" : "configmap \"") + source.name() + "\"")
        .findFirst();
  }

  private static Set<Source> sources(Pod pod) {
    Set<Source> sources = new LinkedHashSet<>();
    for (Volume volume : pod.getSpec().getVolumes()) {
      Optional.ofNullable(volume.getSecret())
          .ifPresent(ref -> sources.add(new Source(true, ref.getSecretName(), ref.getOptional())));
      Optional.ofNullable(volume.getConfigMap())
          .ifPresent(ref -> sources.add(new Source(false, ref.getName(), ref.getOptional())));
    }
    for (EnvFromSource from :
        PodFacts.containers(pod).flatMap(container -> container.getEnvFrom().stream()).toList()) {
      Optional.ofNullable(from.getSecretRef())
          .ifPresent(ref -> sources.add(new Source(true, ref.getName(), ref.getOptional())));
      Optional.ofNullable(from.getConfigMapRef())
          .ifPresent(ref -> sources.add(new Source(false, ref.getName(), ref.getOptional())));
    }
    for (EnvVar env : PodFacts.containers(pod).flatMap(each -> each.getEnv().stream()).toList()) {
      Optional<EnvVarSource> from = Optional.ofNullable(env.getValueFrom());
      from.map(EnvVarSource::getSecretKeyRef)
          .ifPresent(ref -> sources.add(new Source(true, ref.getName(), ref.getOptional())));
      from.map(EnvVarSource::getConfigMapKeyRef)
          .ifPresent(ref -> sources.add(new Source(false, ref.getName(), ref.getOptional())));
    }
    return sources;
  }
}
