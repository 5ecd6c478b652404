package dev.slipway.reconciler.source;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.slipway.pki.Tls;
import java.net.http.HttpClient;
import java.time.Duration;

/** One HTTP client for each server. None follows a redirect by itself. */
public final class HttpClients {
  private record Server(String host, String authority) {}

  /** An idle client is dropped, since a firewall may have forgotten its connections. */
  private static final LoadingCache<Server, HttpClient> CLIENTS =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofSeconds(90)).build(HttpClients::create);

  private HttpClients() {}

  /** {@code authority} is the CA to trust, in PEM; if it is empty, the system's are. */
  public static HttpClient of(String host, String authority) {
    return CLIENTS.get(new Server(host, authority));
  }

  private static HttpClient create(Server server) {
    HttpClient.Builder client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    if (!server.authority().isEmpty()) {
      client.sslContext(Tls.context(server.authority()));
    }
    return client.build();
  }
}
