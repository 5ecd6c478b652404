package dev.slipway.pools.probe;

import static dev.slipway.pools.probe.ProbeResult.PASSED;
import static dev.slipway.pools.probe.ProbeResult.failed;
import static dev.slipway.pools.probe.ProbedServers.LOOPBACK;
import static dev.slipway.pools.probe.ProbedServers.options;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pki.KeyType;
import dev.slipway.pools.SpecFragments;
import dev.slipway.process.Threads;
import dev.slipway.servers.FreePorts;
import io.grpc.Server;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.handler.ssl.OpenSsl;
import io.netty.util.NetUtil;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.parsetools.RecordParser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each type of probe, against a server of its kind. */
class ProbeClientTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final ProbeResult NOT_IN_BODY =
      failed("the expected response is not in the first 1024 bytes");
  private static final ProbedServers SERVERS = new ProbedServers();
  private static final EventLoopGroup LOOP = new NioEventLoopGroup(1);
  private static final ProbeClient DIALER = new ProbeClient();

  private final List<Object> seen = new CopyOnWriteArrayList<>();

  @AfterAll
  static void stop() {
    SERVERS.close();
    var unused = LOOP.shutdownGracefully(0, 1, SECONDS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "https", "http2"})
  void getsThePathOfTheHostInItsVersionOfHttp(String type) {
    int port =
        SERVERS.web(
            options(type),
            request -> {
              seen.add(request.version() + " " + request.method() + " " + request.absoluteURI());
              request.response().end();
            });

    assertThat(probe(type, "", port)).isEqualTo(PASSED);
    assertThat(probe(type, "host: 'shop.example:8443', requestPath: '/up?a=%20b'", port))
        .isEqualTo(PASSED);

    String start =
        (type.equals("http2") ? HttpVersion.HTTP_2 : HttpVersion.HTTP_1_1)
            + (type.equals("http") ? " GET http://" : " GET https://");
    assertThat(seen).containsExactly(start + "127.0.0.1/", start + "shop.example:8443/up?a=%20b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "https", "http2"})
  void takesNoStatusBut200AndFollowsNoRedirect(String type) {
    int port =
        SERVERS.web(
            options(type),
            request ->
                request
                    .response()
                    .setStatusCode(Integer.parseInt(request.path().substring(1)))
                    .putHeader("location", "/200")
                    .end());

    for (int status : List.of(204, 302, 404, 503)) {
      assertThat(probe(type, "requestPath: /" + status, port))
          .isEqualTo(failed("it answers with status " + status));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "https", "http2"})
  void looksForTheResponseInTheFirst1024BytesOfABodyThatNeverEnds(String type) {
    int port =
        SERVERS.web(
            options(type),
            request -> {
              request.response().setChunked(true);
              request.response().write(".".repeat(Integer.parseInt(request.query())) + "rea");
              request.response().write("dy" + ".".repeat(2000));
            });

    assertThat(probe(type, "response: ready, requestPath: '/?1019'", port)).isEqualTo(PASSED);
    assertThat(probe(type, "response: ready, requestPath: '/?1020'", port)).isEqualTo(NOT_IN_BODY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "https", "http2"})
  void judgesTheAnswerThatFollowsEarlyHints(String type) {
    int port =
        SERVERS.web(
            options(type),
            request -> {
              request.response().writeEarlyHints(MultiMap.caseInsensitiveMultiMap());
              request.response().end("ready");
            });

    assertThat(probe(type, "response: ready", port)).isEqualTo(PASSED);
    assertThat(probe(type, "response: steady", port)).isEqualTo(NOT_IN_BODY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "https", "http2"})
  void sendsTheProxyHeaderAheadOfTheRequest(String type) {
    int port =
        SERVERS.web(
            options(type).setUseProxyProtocol(true),
            request -> {
              seen.add(request.localAddress().toString());
              request.response().end();
            });

    assertThat(probe(type, "proxyHeader: PROXY_V1", port)).isEqualTo(PASSED);
    assertThat(seen).containsExactly(LOOPBACK + ":" + port);
  }

  @ParameterizedTest
  @ValueSource(strings = {"https", "http2"})
  void namesTheHostInTheHandshakeIfItIsADnsName(String type) {
    int port =
        SERVERS.web(
            options(type),
            request -> {
              seen.add(((ExtendedSSLSession) request.sslSession()).getRequestedServerNames());
              request.response().end();
            });

    assertThat(new Dial(type, "host: 'shop.example:8443'", port).by(new ProbeClient()))
        .isEqualTo(PASSED);
    assertThat(new Dial(type, "host: no_dns_name", port).by(new ProbeClient())).isEqualTo(PASSED);
    assertThat(seen).containsExactly(List.of(new SNIHostName("shop.example")), List.of());
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void speaksEitherVersionOfTls(String version) {
    HttpServerOptions only = options("http2").setEnabledSecureTransportProtocols(Set.of(version));
    int port = SERVERS.web(only, request -> request.response().end());

    for (String type : List.of("https", "http2", "ssl", "https", "http2", "ssl")) {
      assertThat(probe(type, "", port)).isEqualTo(PASSED);
    }
  }

  @Test
  void passesAServerWithAnAlgorithmThatOnlyTheJdkKnows() {
    HttpServerOptions ed25519 =
        options("http2").setKeyCertOptions(ProbedServers.key(KeyType.ED25519));
    int port = SERVERS.web(ed25519, request -> request.response().end());

    assertThat(OpenSsl.isAvailable()).isTrue();
    for (String type : List.of("https", "http2", "ssl")) {
      assertThat(new Dial(type, "", port).by(new ProbeClient())).isEqualTo(PASSED);
    }
  }

  @Test
  void triesAgainAfterAResetDuringTheHandshake() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      server.setSoTimeout(60_000);
      CompletableFuture<ProbeResult> result =
          new Dial("ssl", "", server.getLocalPort())
              .start(new ProbeClient(), Duration.ofMinutes(1));
      for (int attempt = 0; attempt < 2; attempt++) {
        try (Socket client = server.accept()) {
          assertThat(client.getInputStream().read()).as("the start of a handshake").isEqualTo(22);
          assertThat(result).isNotDone();
          client.setSoLinger(true, 0);
        }
      }

      assertThat(result.join().kind()).isEqualTo(ProbeResult.Kind.FAILED);
    }
  }

  @Test
  void failsAServerThatDoesNotOfferHttp2() {
    int port = SERVERS.web(options("https"), request -> request.response().end());

    assertThat(probe("http2", "", port)).isEqualTo(failed("it does not offer HTTP/2"));
  }

  @Test
  void failsAResetStream() {
    int port = SERVERS.web(options("http2"), request -> request.response().reset());

    assertThat(probe("http2", "", port)).isEqualTo(failed("it resets the stream"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "ssl"})
  void sendsTheRequestAndComparesTheStartOfTheAnswer(String type) {
    int port =
        SERVERS.socket(
            options(type).setUseProxyProtocol(true),
            socket ->
                socket.handler(
                    RecordParser.newDelimited(
                        "\r\n",
                        line -> {
                          socket.write("+");
                          socket.end(line.appendString(" heard"));
                        })));
    String ping = "proxyHeader: PROXY_V1, request: \"PING\\r\\n\"";

    assertThat(probe(type, ping + ", response: +PING", port)).isEqualTo(PASSED);
    assertThat(probe(type, ping + ", response: PING", port))
        .isEqualTo(failed("its answer is not the expected response"));
    assertThat(probe(type, ping + ", response: +PING heard twice", port))
        .isEqualTo(failed("it closes the connection early"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "ssl"})
  void needsNeitherRequestNorResponseAndClosesEachConnection(String type) {
    AtomicInteger closed = new AtomicInteger();
    int port =
        SERVERS.socket(
            options(type),
            socket ->
                socket
                    .handler(request -> seen.add(request.toString()))
                    .closeHandler(done -> closed.incrementAndGet())
                    .write("220 ready"));

    assertThat(probe(type, "", port)).isEqualTo(PASSED);
    assertThat(probe(type, "response: '220'", port)).isEqualTo(PASSED);
    assertThat(probe(type, "request: QUIT", port)).isEqualTo(PASSED);

    await().atMost(PATIENCE).until(() -> closed.get() == 3);
    assertThat(seen).containsExactly("QUIT");
  }

  @Test
  void asksGrpcsHealthServiceAboutTheServerOrOneService() throws IOException {
    HealthStatusManager health = new HealthStatusManager();
    health.setStatus("shop.Cart", ServingStatus.SERVING);
    health.setStatus("shop.Till", ServingStatus.NOT_SERVING);
    health.setStatus("shop.Shelf", ServingStatus.UNKNOWN);
    Server server = grpcServer().addService(health.getHealthService()).build().start();
    try {
      int port = server.getPort();
      assertThat(probe("grpc", "", port)).isEqualTo(PASSED);
      assertThat(probe("grpc", "serviceName: shop.Cart", port)).isEqualTo(PASSED);
      assertThat(probe("grpc", "serviceName: shop.Till", port))
          .isEqualTo(failed("it is not serving"));
      assertThat(probe("grpc", "serviceName: shop.Shelf", port))
          .isEqualTo(failed("it is not serving"));
      assertThat(probe("grpc", "serviceName: " + "x".repeat(1024), port))
          .isEqualTo(failed("it does not know the service"));

      health.enterTerminalState();
      assertThat(probe("grpc", "", port)).isEqualTo(failed("it is not serving"));
    } finally {
      server.shutdownNow();
    }
  }

  @Test
  void failsAServerWithoutGrpcsHealthService() throws IOException {
    Server bare = grpcServer().build().start();
    int web =
        SERVERS.web(
            options("http").setHttp2ClearTextEnabled(true),
            request -> request.response().end("ready"));
    try {
      assertThat(probe("grpc", "", bare.getPort()))
          .isEqualTo(failed("it has no gRPC health service"));
      assertThat(probe("grpc", "", web))
          .isEqualTo(failed("its answer is not a gRPC health status"));
    } finally {
      bare.shutdownNow();
    }
  }

  @Test
  void failsAServerOfAnotherProtocolWithoutQuotingIt() {
    int port = SERVERS.socket(options("tcp"), socket -> socket.write("SSH-2.0-secret at home\r\n"));

    assertThat(probe("http", "", port)).isEqualTo(failed("its answer is not HTTP"));
    assertThat(probe("grpc", "", port)).isEqualTo(failed("it closes the connection early"));
    for (String type : List.of("https", "http2", "ssl")) {
      assertThat(probe(type, "", port)).isEqualTo(failed("the TLS handshake fails"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"grpc", "http", "http2", "https", "tcp", "ssl"})
  void failsAClosedPort(String type) {
    int port = FreePorts.next();

    assertThat(probe(type, "", port)).isEqualTo(failed("port " + port + " takes no connection"));
  }

  @Test
  void silentMembersTimeOutSideBySideOnOneThread() {
    int port = SERVERS.socket(options("tcp"), socket -> {});
    List<CompletableFuture<ProbeResult>> waiting =
        List.of("grpc", "http", "http2", "https", "ssl").stream()
            .map(type -> new Dial(type, "", port).start(DIALER, Duration.ofSeconds(2)))
            .toList();

    assertThat(probe("tcp", "", port)).isEqualTo(PASSED);
    assertThat(waiting).noneMatch(CompletableFuture::isDone);
    assertThat(waiting)
        .extracting(CompletableFuture::join)
        .containsOnly(failed("it does not answer within 2s"));
  }

  @Test
  void blamesNoMemberForATimeoutWhileSlipwayStoodStill() {
    int port = SERVERS.socket(options("tcp"), socket -> {});
    LOOP.execute(() -> Threads.pause(Duration.ofMillis(1500)));

    assertThat(new Dial("http", "", port).start(DIALER, Duration.ofMillis(1)).join())
        .isEqualTo(ProbeResult.inconclusive("Slipway is overloaded or was paused"));
  }

  private static InetSocketAddress at(int port) {
    return new InetSocketAddress(NetUtil.LOCALHOST4, port);
  }

  private static NettyServerBuilder grpcServer() {
    return NettyServerBuilder.forAddress(at(0));
  }

  private static ProbeResult probe(String type, String options, int port) {
    return new Dial(type, options, port).by(DIALER);
  }

  private record Dial(String type, String options, int port) {
    ProbeResult by(ProbeClient client) {
      return start(client, PATIENCE).join();
    }

    CompletableFuture<ProbeResult> start(ProbeClient client, Duration timeout) {
      PoolHealthCheck check =
          SpecFragments.healthCheck("%s: {port: %s, %s}".formatted(type, port, options));
      ProbeRequest probe = new ProbeRequest(check.type(), check.options(), at(port));
      CompletableFuture<ProbeResult> outcome = new CompletableFuture<>();
      client.probe(probe, timeout, LOOP.next(), outcome::complete);
      return outcome;
    }
  }
}
