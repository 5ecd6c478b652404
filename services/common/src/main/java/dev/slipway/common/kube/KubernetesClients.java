package dev.slipway.common.kube;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientFactory;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;

/**
 * Makes clients that share the process's event loops and fail fast, since the work queue does the
 * retrying.
 */
@Singleton
public class KubernetesClients {
  private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
  private static final int REQUEST_TIMEOUT_MILLIS = 30_000;
  private static final int WATCH_RECONNECT_MILLIS = 250;

  private final VertxHttpClientFactory http;

  public KubernetesClients(Vertx vertx) {
    this.http = new VertxHttpClientFactory(vertx);
  }

  public KubernetesClient create(Config config) {
    config.setConnectionTimeout(CONNECT_TIMEOUT_MILLIS);
    config.setRequestTimeout(REQUEST_TIMEOUT_MILLIS);
    config.setRequestRetryBackoffLimit(1);
    config.setWatchReconnectInterval(WATCH_RECONNECT_MILLIS);
    config.setUserAgent("slipway");
    return new KubernetesClientBuilder().withConfig(config).withHttpClientFactory(http).build();
  }
}
