package dev.slipway.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.InputLimits;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.yaml.Documents;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;

/** The one way to the cluster that holds the BareMetalHosts and the Secrets. */
@Singleton
public class ManagementCluster {
  /** On Secrets that Slipway makes for itself. The gateway lets no user overwrite one. */
  public static final String MANAGED_BY_LABEL = "app.kubernetes.io/managed-by";

  public static final String MANAGED_BY = "slipway";

  /** The uid of the resource that one of Slipway's Secrets belongs to. */
  public static final String OWNER_UID_LABEL = "slipway.dev/owner-uid";

  private final KubernetesClient client;

  @Inject
  ManagementCluster(ServiceConfig config, KubernetesClients clients) {
    this(
        clients.create(
            config
                .managementKubeconfig()
                .map(ManagementCluster::configIn)
                .orElseGet(() -> Config.autoConfigure(null))));
  }

  public ManagementCluster(KubernetesClient client) {
    this.client = client;
  }

  public KubernetesClient client() {
    return client;
  }

  /** Empty only if the API server says that there is none; any other trouble throws. */
  public Optional<Secret> secret(String namespace, String name) {
    return Optional.ofNullable(client.secrets().inNamespace(namespace).withName(name).get());
  }

  /** One key of a Secret, as text. */
  public Optional<String> secretValue(String namespace, SecretKeyRef ref) {
    return secret(namespace, ref.name()).flatMap(secret -> value(secret, ref.key()));
  }

  /**
   * Creates a Secret, and its namespace if that is missing. It throws a conflict if the Secret
   * exists.
   */
  public Secret createSecret(Secret secret) {
    try {
      return client.resource(secret).create();
    } catch (KubernetesClientException e) {
      if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
        throw e;
      }
      createNamespace(secret.getMetadata().getNamespace());
      return client.resource(secret).create();
    }
  }

  /** A Secret of Slipway's own, not stored yet. */
  public static Secret ownSecret(
      String namespace, String name, Map<String, String> labels, Map<String, String> values) {
    return new SecretBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .withName(name)
        .addToLabels(labels)
        .addToLabels(MANAGED_BY_LABEL, MANAGED_BY)
        .endMetadata()
        .withData(
            values.entrySet().stream()
                .collect(
                    toMap(
                        Map.Entry::getKey,
                        entry ->
                            Base64.getEncoder().encodeToString(entry.getValue().getBytes(UTF_8)))))
        .build();
  }

  public static Optional<String> value(Secret secret, String key) {
    return Optional.ofNullable(secret.getData().get(key))
        .map(encoded -> new String(Base64.getDecoder().decode(encoded), UTF_8));
  }

  /** Every key of a Secret, as text. */
  public static Map<String, String> values(Secret secret) {
    return secret.getData().keySet().stream()
        .collect(toMap(key -> key, key -> value(secret, key).orElse("")));
  }

  private static Config configIn(Path file) {
    try {
      Documents.read(Files.readAllBytes(file), InputLimits.DEFAULT)
          .forEach(config -> Kubeconfigs.refuseUnsupported(config.content()));
    } catch (IOException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The kubeconfig " + file + " is refused: " + ErrorMessages.describe(e), e);
    }
    return Config.fromKubeconfig(file.toFile());
  }

  // Not an apply, whose right to patch would let a service change any namespace's labels.
  private void createNamespace(String name) {
    try {
      client
          .resource(new NamespaceBuilder().withNewMetadata().withName(name).endMetadata().build())
          .create();
    } catch (KubernetesClientException e) {
      if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
        throw e;
      }
    }
  }

  @PreDestroy
  void close() {
    client.close();
  }
}
