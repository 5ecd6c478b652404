package dev.slipway.bench.probes;

import static dev.slipway.bench.harness.HttpEndpoint.await;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pki.Tls;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.ServerIdentity;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import java.util.stream.IntStream;

/** Healthy servers of one type. They have many loopback addresses, so that ports do not run out. */
final class ProbedServers implements AutoCloseable {
  private static final int ADDRESSES = 100;

  /** A gRPC message of two bytes, whose first field is SERVING. */
  private static final byte[] SERVING = {0, 0, 0, 0, 2, 8, 1};

  private final Vertx vertx = Vertx.vertx();
  private final int port = FreePorts.next();

  static String address(int member) {
    return "127.0.200." + (1 + member % ADDRESSES);
  }

  /** Starts the servers, and returns their port. */
  int serve(PoolHealthCheck.Type type) {
    HttpServerOptions options =
        new HttpServerOptions()
            .setSsl(type.tls())
            // The JDK's handshakes would take a whole core from the prober.
            .setSslEngineOptions(new OpenSSLEngineOptions())
            .setUseAlpn(type == PoolHealthCheck.Type.HTTP2)
            .setKeyCertOptions(key());
    IntStream.range(0, ADDRESSES).forEach(member -> await(listen(type, options, address(member))));
    return port;
  }

  @Override
  public void close() {
    await(vertx.close());
  }

  private Future<?> listen(PoolHealthCheck.Type type, HttpServerOptions options, String address) {
    return switch (type) {
      case TCP, SSL ->
          vertx
              .createNetServer(options)
              .connectHandler(socket -> socket.exceptionHandler(gone -> {}).handler(socket::write))
              .listen(port, address);
      case HTTP, HTTPS, HTTP2 ->
          vertx
              .createHttpServer(options)
              .requestHandler(request -> request.response().end(ProberProcess.TEXT))
              .listen(port, address);
      case GRPC ->
          vertx
              .createHttpServer(options)
              .requestHandler(ProbedServers::serving)
              .listen(port, address);
    };
  }

  private static void serving(HttpServerRequest request) {
    request
        .response()
        .putHeader("content-type", "application/grpc")
        .putTrailer("grpc-status", "0")
        .end(Buffer.buffer(SERVING));
  }

  private static KeyCertOptions key() {
    return KeyCertOptions.wrap(Tls.keyManager(ServerIdentity.generate().credential()));
  }
}
