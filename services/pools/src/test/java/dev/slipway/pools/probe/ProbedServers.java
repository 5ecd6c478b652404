package dev.slipway.pools.probe;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.pki.Tls;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/**
 * Web and socket servers on loopback. Their certificate is expired, and of an unknown authority.
 */
final class ProbedServers implements AutoCloseable {
  static final String LOOPBACK = "127.0.0.1";

  private static final Clock LAST_MONTH = Clock.offset(Clock.systemUTC(), Duration.ofDays(-30));
  private static final Duration DAY = Duration.ofDays(1);
  private static final KeyCertOptions KEY = key(KeyType.P256);

  private final Vertx vertx = Vertx.vertx();

  static KeyCertOptions key(KeyType type) {
    return KeyCertOptions.wrap(
        Tls.keyManager(
            CertificateAuthority.create(Subject.of("authority"), type, DAY, LAST_MONTH)
                .issue(
                    CertificateRequest.server(
                        Subject.of("member"), List.of("other.example"), type, DAY),
                    LAST_MONTH)));
  }

  /** The options of a server for this type of probe. */
  static HttpServerOptions options(String type) {
    return new HttpServerOptions()
        .setSsl(List.of("https", "http2", "ssl").contains(type))
        .setUseAlpn(type.equals("http2"))
        .setHttp2ClearTextEnabled(false)
        .setKeyCertOptions(KEY);
  }

  int web(HttpServerOptions options, Handler<HttpServerRequest> handler) {
    return await(vertx.createHttpServer(options).requestHandler(handler).listen(0, LOOPBACK))
        .actualPort();
  }

  int socket(NetServerOptions options, Handler<NetSocket> handler) {
    return await(vertx.createNetServer(options).connectHandler(handler).listen(0, LOOPBACK))
        .actualPort();
  }

  @Override
  public void close() {
    await(vertx.close());
  }

  private static <T> T await(Future<T> future) {
    return future.toCompletionStage().toCompletableFuture().orTimeout(60, SECONDS).join();
  }
}
