package dev.slipway.common.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.kube.api.ReplyLimits;
import dev.slipway.pki.Credential;
import dev.slipway.pki.Pem;
import dev.slipway.pki.PkiException;
import dev.slipway.pki.Tls;
import dev.slipway.process.Limit;
import dev.slipway.process.ReadLimits;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.client.utils.TokenRefreshInterceptor;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientFactory;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.impl.VertxWrapper;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;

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
  private final VertxHttpClientFactory boundedHttp;
  private final ReadLimits limits;

  /** Otherwise each client would build, and keep, its own readers for every type. */
  private final KubernetesSerialization serialization = new KubernetesSerialization();

  @Inject
  public KubernetesClients(Vertx vertx) {
    this(vertx, ReadLimits.fromEnvironment());
  }

  KubernetesClients(Vertx vertx, ReadLimits limits) {
    this.limits = limits;
    this.http = new VertxHttpClientFactory(vertx);
    this.boundedHttp = new VertxHttpClientFactory(withBoundedWebSockets(vertx, limits));
  }

  /** For the management cluster, which is the operator's own and may list a whole fleet. */
  public KubernetesClient create(Config config) {
    config.setRequestTimeout(REQUEST_TIMEOUT_MILLIS);
    return create(config, http, builder -> {});
  }

  /** For a cluster that a spec names. What it sends is bounded. */
  KubernetesClient createBounded(Config config) {
    config.setRequestTimeout(limits.asInt(Limit.API_TIME));
    return create(config, boundedHttp, builder -> ReplyLimits.install(builder, limits));
  }

  /** fabric8 watches over WebSockets, lifts their limit on a message, and has no setting for it. */
  private static Vertx withBoundedWebSockets(Vertx vertx, ReadLimits limits) {
    int most = limits.asInt(Limit.API_REPLY_BYTES);
    return new VertxWrapper((VertxInternal) vertx) {
      @Override
      public io.vertx.core.http.HttpClient createHttpClient(HttpClientOptions options) {
        return vertx.createHttpClient(
            options.setMaxWebSocketFrameSize(most).setMaxWebSocketMessageSize(most));
      }
    };
  }

  private KubernetesClient create(
      Config config, VertxHttpClientFactory factory, Consumer<HttpClient.Builder> bounds) {
    config.setConnectionTimeout(CONNECT_TIMEOUT_MILLIS);
    config.setRequestRetryBackoffLimit(1);
    config.setWatchReconnectInterval(WATCH_RECONNECT_MILLIS);
    config.setUserAgent("slipway");
    Optional<Credential> certificate = certificateOf(config);
    boolean needsNoToken = certificate.isPresent() && !hasToken(config);
    if (certificate.isPresent()) {
      // fabric8 would put the key through a PKCS12 store, at 20,000 hash rounds for each client.
      config.setClientCertData(null);
      config.setClientKeyData(null);
    }
    return new KubernetesClientBuilder()
        .withConfig(config)
        .withKubernetesSerialization(serialization)
        .withHttpClientFactory(factory)
        .withHttpClientBuilderConsumer(
            builder -> {
              bounds.accept(builder);
              builder.sslContext(
                  certificate
                      .map(own -> new KeyManager[] {Tls.keyManager(own)})
                      .orElseGet(() -> read(() -> SSLUtils.keyManagers(config))),
                  trustOf(config));
              if (needsNoToken) {
                // Finding no token, it would read the kubeconfig's file again for every request.
                builder.addOrReplaceInterceptor(TokenRefreshInterceptor.NAME, null);
              }
            })
        .build();
  }

  /** Empty for a chain or a form of key that is left to fabric8. */
  private static Optional<Credential> certificateOf(Config config) {
    if (config.getClientCertData() == null || config.getClientKeyData() == null) {
      return Optional.empty();
    }
    try {
      String pem = decoded(config.getClientCertData());
      return Pem.readCertificates(pem).size() == 1
          ? Optional.of(Credential.fromPem(pem, decoded(config.getClientKeyData())))
          : Optional.empty();
    } catch (PkiException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static boolean hasToken(Config config) {
    return config.getOauthToken() != null
        || config.getAutoOAuthToken() != null
        || config.getOauthTokenProvider() != null
        || config.getAuthProvider() != null
        || config.getUsername() != null;
  }

  /**
   * A kubeconfig's authority stands alone, as it does for kubectl. fabric8 would trust the JVM's
   * beside it, and keep a copy of those for each client.
   */
  static TrustManager[] trustOf(Config config) {
    return config.getCaCertData() == null || config.isTrustCerts()
        ? read(() -> SSLUtils.trustManagers(config))
        : new TrustManager[] {Tls.trustManager(decoded(config.getCaCertData()))};
  }

  private static <T> T read(Callable<T> material) {
    try {
      return material.call();
    } catch (Exception e) {
      throw KubernetesClientException.launderThrowable(e);
    }
  }

  private static String decoded(String base64) {
    return new String(Base64.getMimeDecoder().decode(base64), UTF_8);
  }
}
