package dev.slipway.common.prometheus;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.prometheus.QueryResult.Cause;
import dev.slipway.common.prometheus.QueryResult.Failed;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.promotion.PrometheusRef;
import dev.slipway.process.ReadLimits;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** Finds the server and the credentials that a spec names. */
@Singleton
public class PrometheusClients {
  private static final int CLIENTS_KEPT = 64;
  private static final List<String> KEYS =
      List.of("token", "username", "password", "ca.crt", "tls.crt", "tls.key");

  private final ServiceConfig.PrometheusConfig defaults;
  private final Tenants tenants;
  private final BiFunction<String, String, Optional<Secret>> secrets;
  private final Map<String, HttpClient> clientsByTls = new ConcurrentHashMap<>();
  private final ReadLimits limits;

  @Inject
  PrometheusClients(ServiceConfig config, ManagementCluster management) {
    this(config.prometheus(), ReadLimits.fromEnvironment(), management::secret);
  }

  PrometheusClients(
      ServiceConfig.PrometheusConfig defaults,
      ReadLimits limits,
      BiFunction<String, String, Optional<Secret>> secrets) {
    this.limits = limits;
    this.defaults = defaults;
    this.tenants = new Tenants(defaults.namespaces().orElse(List.of()), defaults.tenant());
    this.secrets = secrets;
  }

  /**
   * Reads the credentials afresh, so call it for each round of queries. What is wrong with them
   * comes as the answer to each query.
   *
   * @param namespace that of the resource that holds the reference
   */
  public PrometheusClient connect(String namespace, PrometheusRef ref) {
    String url = ref.url() != null ? ref.url() : defaults.url().orElse(null);
    if (url == null) {
      return failing(
          Cause.NOT_CONFIGURED, "no Prometheus is named, and Slipway has no default one");
    }
    // A spec that spells out the configured URL is held to the list like one that names none.
    boolean configured =
        defaults.url().map(PrometheusClients::plain).equals(Optional.of(plain(url)));
    String tenant = ref.tenant();
    if (configured) {
      tenant = tenants.of(namespace).orElse(null);
      if (tenant == null) {
        return failing(
            Cause.NOT_SERVED, "Slipway's Prometheus does not serve the namespace " + namespace);
      }
      if (ref.tenant() != null && !ref.tenant().equals(tenant)) {
        return failing(
            Cause.NOT_SERVED,
            "Slipway's Prometheus serves the namespace %s only as the tenant %s"
                .formatted(namespace, tenant));
      }
    }
    try {
      PrometheusCredentials credentials =
          new PrometheusCredentials(
              ref.secretRef() != null
                  ? keysOfSecret(namespace, ref.secretRef().name())
                  : configured ? configuredKeys() : Map.of());
      if (clientsByTls.size() > CLIENTS_KEPT) {
        clientsByTls.clear();
      }
      return new HttpPrometheusClient(
          clientsByTls.computeIfAbsent(credentials.tlsDigest(), unused -> credentials.newClient()),
          configured ? defaults.url().orElseThrow() : url,
          credentials.headers(tenant),
          ref.timeout(),
          limits,
          namespace);
    } catch (PrometheusCredentials.Unusable e) {
      return failing(Cause.BAD_CREDENTIALS, ErrorMessages.describe(e));
    }
  }

  private Map<String, String> keysOfSecret(String namespace, String name) {
    Optional<Secret> secret;
    try {
      secret = secrets.apply(namespace, name);
    } catch (KubernetesClientException e) {
      throw new PrometheusCredentials.Unusable(
          "the Secret " + name + " cannot be read: " + ErrorMessages.describe(e));
    }
    if (secret.isEmpty()) {
      throw new PrometheusCredentials.Unusable(
          "there is no Secret " + name + " in the namespace " + namespace);
    }
    if (secret.get().getMetadata().getLabels().containsKey(ManagementCluster.OWNER_UID_LABEL)) {
      throw new PrometheusCredentials.Unusable("the Secret " + name + " is one of Slipway's own");
    }
    Map<String, String> credentials = new HashMap<>();
    KEYS.forEach(
        key ->
            ManagementCluster.value(secret.get(), key)
                .ifPresent(value -> credentials.put(key, value)));
    if (credentials.isEmpty()) {
      throw new PrometheusCredentials.Unusable(
          "the Secret " + name + " has none of the keys " + String.join(", ", KEYS));
    }
    return credentials;
  }

  private Map<String, String> configuredKeys() {
    Map<String, String> credentials = new HashMap<>();
    for (String key : KEYS) {
      Optional<Path> file =
          defaults.credentialsDir().map(folder -> folder.resolve(key)).filter(Files::exists);
      try {
        if (file.isPresent()) {
          credentials.put(key, Files.readString(file.get()));
        }
      } catch (IOException e) {
        throw new PrometheusCredentials.Unusable(
            key + " in SLIPWAY_PROMETHEUS_CREDENTIALS_DIR cannot be read");
      }
    }
    return credentials;
  }

  private static String plain(String url) {
    return url.toLowerCase(Locale.ROOT).replaceFirst("/+$", "");
  }

  private static PrometheusClient failing(Cause cause, String message) {
    return PrometheusClient.failing(new Failed(cause, message));
  }
}
