package dev.slipway.common.prometheus;

import dev.slipway.common.ChassisConfig;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.prometheus.Answer.Cause;
import dev.slipway.common.prometheus.Answer.Failed;
import dev.slipway.model.Faults;
import dev.slipway.model.kinds.PrometheusRef;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the server and the credentials that a spec names. */
@Singleton
public class Prometheus {
  private static final int CLIENTS_KEPT = 64;
  private static final List<String> KEYS =
      List.of("token", "username", "password", "ca.crt", "tls.crt", "tls.key");

  private final ChassisConfig.PrometheusConfig defaults;
  private final ManagementCluster management;
  private final Map<String, HttpClient> clientsByTls = new ConcurrentHashMap<>();

  @Inject
  Prometheus(ChassisConfig config, ManagementCluster management) {
    this.defaults = config.prometheus();
    this.management = management;
  }

  /**
   * Reads the credentials afresh, so call it for each round of queries. What is wrong with them
   * comes as the answer to each query.
   *
   * @param namespace that of the resource that holds the reference
   */
  public Queries connect(String namespace, PrometheusRef ref) {
    String url = ref.url();
    if (url == null) {
      return connectToDefault(ref.timeout());
    }
    if (ref.secretRef() == null) {
      return connect(url, ref.tenant(), Map.of(), ref.timeout());
    }
    String name = ref.secretRef().name();
    Optional<Secret> secret;
    try {
      secret = management.secret(namespace, name);
    } catch (KubernetesClientException e) {
      return badCredentials("the Secret " + name + " cannot be read: " + Faults.describe(e));
    }
    if (secret.isEmpty()) {
      return badCredentials("there is no Secret " + name + " in the namespace " + namespace);
    }
    if (secret.get().getMetadata().getLabels().containsKey(ManagementCluster.OWNER_UID_LABEL)) {
      return badCredentials("the Secret " + name + " is one of Slipway's own");
    }
    Map<String, String> credentials = new HashMap<>();
    KEYS.forEach(
        key ->
            ManagementCluster.value(secret.get(), key)
                .ifPresent(value -> credentials.put(key, value)));
    return credentials.isEmpty()
        ? badCredentials("the Secret " + name + " has none of the keys " + String.join(", ", KEYS))
        : connect(url, ref.tenant(), credentials, ref.timeout());
  }

  private Queries connectToDefault(Duration timeout) {
    if (defaults.url().isEmpty()) {
      return Queries.failing(
          new Failed(
              Cause.NOT_CONFIGURED, "no Prometheus is named, and Slipway has no default one"));
    }
    Map<String, String> credentials = new HashMap<>();
    for (String key : KEYS) {
      Optional<Path> file =
          defaults.credentialsDir().map(folder -> folder.resolve(key)).filter(Files::exists);
      try {
        if (file.isPresent()) {
          credentials.put(key, Files.readString(file.get()));
        }
      } catch (IOException e) {
        return badCredentials(key + " in SLIPWAY_PROMETHEUS_CREDENTIALS_DIR cannot be read");
      }
    }
    return connect(defaults.url().get(), defaults.tenant().orElse(null), credentials, timeout);
  }

  private Queries connect(
      String url, @Nullable String tenant, Map<String, String> values, Duration timeout) {
    try {
      Credentials credentials = new Credentials(values);
      if (clientsByTls.size() > CLIENTS_KEPT) {
        clientsByTls.clear();
      }
      HttpClient http =
          clientsByTls.computeIfAbsent(credentials.tlsDigest(), unused -> credentials.newClient());
      return new HttpQueries(http, url, credentials.headers(tenant), timeout);
    } catch (Credentials.Unusable e) {
      return badCredentials(Faults.describe(e));
    }
  }

  private static Queries badCredentials(String message) {
    return Queries.failing(new Failed(Cause.BAD_CREDENTIALS, message));
  }
}
