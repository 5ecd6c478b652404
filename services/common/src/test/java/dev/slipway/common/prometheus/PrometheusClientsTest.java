package dev.slipway.common.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.prometheus.QueryResult.Cause;
import dev.slipway.common.prometheus.QueryResult.Failed;
import dev.slipway.model.kinds.promotion.PrometheusRef;
import dev.slipway.process.Limit;
import dev.slipway.process.ReadLimits;
import dev.slipway.process.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whom the configured server serves, and what a server that misbehaves can cost. */
class PrometheusClientsTest {
  private static final int MIB = 1 << 20;
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String DATA =
      "{\"status\":\"success\",\"data\":{\"resultType\":\"vector\",\"result\":[]}}";

  private record Config(
      Optional<String> url,
      Optional<List<String>> namespaces,
      Optional<String> tenant,
      Optional<Path> credentialsDir)
      implements ServiceConfig.PrometheusConfig {}

  private static final String LIMIT = "the limit of 1 MiB (SLIPWAY_LIMITS_PROMETHEUS_REPLY_BYTES)";

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final List<String> tenantsSeen = new CopyOnWriteArrayList<>();
  private final AtomicInteger hangUps = new AtomicInteger();

  PrometheusClientsTest() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    serve(
        "configured",
        exchange -> {
          tenantsSeen.add(exchange.getRequestHeaders().getFirst("X-Scope-OrgID"));
          reply(exchange, DATA);
        });
    serve("small", exchange -> reply(exchange, DATA));
    serve("large", exchange -> reply(exchange, " ".repeat(MIB - 1024) + DATA));
    serve("hung", exchange -> Threads.pause(PATIENCE));
    serve("endless", exchange -> stream(exchange, 0, 64 * 1024, Duration.ZERO));
    serve("dripping", exchange -> stream(exchange, 0, 1, Duration.ofMillis(20)));
    serve("stalling", exchange -> stream(exchange, MIB - 64 * 1024, 1, Duration.ofMillis(200)));
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
    threads.shutdownNow();
  }

  @Test
  void servesNoNamespaceUnlessItIsListed() {
    assertThat(ask(serving(null), "default", PrometheusRef.DEFAULT).join())
        .isEqualTo(
            new Failed(
                Cause.NOT_SERVED, "Slipway's Prometheus does not serve the namespace default"));
    assertThat(ask(serving(null, "shop"), "blog", PrometheusRef.DEFAULT).join())
        .isInstanceOf(Failed.class);
    assertThat(tenantsSeen).isEmpty();
  }

  @Test
  void asksAsTheTenantOfEachNamespace() {
    for (String namespace : List.of("shop", "blog", "other")) {
      ask(serving(null, "shop=retail", "blog", "*"), namespace, PrometheusRef.DEFAULT).join();
      ask(serving("all", "shop=retail", "blog"), namespace, PrometheusRef.DEFAULT).join();
    }
    assertThat(tenantsSeen).containsExactly("retail", "retail", "blog", "all", "other");
  }

  @Test
  void aSpecThatSpellsOutTheConfiguredUrlIsHeldToTheList() {
    PrometheusClients prometheus = serving(null, "shop");
    String url = url("configured") + "/";

    ask(prometheus, "blog", PrometheusRef.at(url)).join();
    assertThat(ask(prometheus, "shop", new PrometheusRef(url, null, "blog", PATIENCE)).join())
        .isEqualTo(
            new Failed(
                Cause.NOT_SERVED,
                "Slipway's Prometheus serves the namespace shop only as the tenant shop"));
    ask(prometheus, "shop", new PrometheusRef(url, null, null, PATIENCE)).join();

    assertThat(tenantsSeen).containsExactly("shop");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Shop", "shop=", "shop=a b", "team-*", "blog=other"})
  void aBadListIsRefusedByName(String entry) {
    assertThatThrownBy(() -> serving(null, "blog", entry))
        .hasMessageStartingWith("SLIPWAY_PROMETHEUS_NAMESPACES: ");
  }

  @Test
  void anEndlessReplyIsCutOffAtTheConfiguredSize() {
    assertThat(ask(serving(null), "shop", own("endless", PATIENCE)).join())
        .isEqualTo(new Failed(Cause.TOO_LARGE, "the reply passed " + LIMIT));
    await().atMost(PATIENCE).until(() -> hangUps.get() == 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hung", "dripping"})
  void aSlowReplyEndsAtTheTimeout(String kind) {
    assertThat(ask(serving(null), "shop", own(kind, Duration.ofSeconds(1))).join())
        .isEqualTo(
            new Failed(Cause.TIMEOUT, "Prometheus at " + url(kind) + " did not answer within 1s"));
  }

  @Test
  void manyLargeRepliesCostOnlyTheirOwnNamespaceAndOnlyWhileTheyLast() {
    PrometheusClients prometheus = serving(null);
    List<CompletableFuture<QueryResult>> stalled =
        Stream.generate(() -> ask(prometheus, "shop", own("stalling", PATIENCE))).limit(8).toList();

    assertThat(CompletableFuture.anyOf(stalled.toArray(CompletableFuture<?>[]::new)).join())
        .isEqualTo(
            new Failed(
                Cause.TOO_LARGE, "the reply and others under way together passed twice " + LIMIT));
    assertThat(ask(prometheus, "shop", own("small", PATIENCE)).join())
        .isInstanceOf(QueryResult.Data.class);
    for (int i = 0; i < 8; i++) {
      assertThat(ask(prometheus, "blog", own("large", PATIENCE)).join())
          .isInstanceOf(QueryResult.Data.class);
    }
  }

  private PrometheusClients serving(@Nullable String tenant, String... namespaces) {
    return new PrometheusClients(
        new Config(
            Optional.of(url("configured")),
            Optional.of(List.of(namespaces)).filter(list -> !list.isEmpty()),
            Optional.ofNullable(tenant),
            Optional.empty()),
        ReadLimits.of(Map.of(Limit.PROMETHEUS_REPLY_BYTES, "" + MIB)),
        (namespace, name) -> Optional.empty());
  }

  private static CompletableFuture<QueryResult> ask(
      PrometheusClients prometheus, String namespace, PrometheusRef ref) {
    return prometheus.connect(namespace, ref).instant("up", Instant.EPOCH);
  }

  private PrometheusRef own(String kind, Duration timeout) {
    return new PrometheusRef(url(kind), null, null, timeout);
  }

  private String url(String kind) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/" + kind;
  }

  private void serve(String kind, HttpHandler handler) {
    server.createContext(
        "/" + kind,
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            handler.handle(exchange);
          }
        });
  }

  private static void reply(HttpExchange exchange, String body) throws IOException {
    exchange.sendResponseHeaders(200, body.length());
    exchange.getResponseBody().write(body.getBytes(UTF_8));
  }

  private void stream(HttpExchange exchange, int first, int each, Duration pause) {
    try {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(new byte[first]);
      while (!Threads.stopping()) {
        exchange.getResponseBody().write(new byte[each]);
        exchange.getResponseBody().flush();
        Threads.pause(pause);
      }
    } catch (IOException closed) {
      hangUps.incrementAndGet();
    }
  }
}
