package dev.slipway.bench.light;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.process.Threads;
import io.grpc.Server;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;

/**
 * Light servers as BareMetalHosts of a real management cluster. It plays Metal3 in one step: a host
 * that is given an image boots from its user data, and is provisioned.
 */
public final class LightSite implements AutoCloseable {
  public static final String TALOS = "v1.12.6";
  public static final String KUBERNETES = "v1.34.3";
  public static final String SECRETS = "/api/v1/namespaces/default/secrets";

  /** The number of addresses in one block. */
  public static final int MAX_HOSTS = 250 * 250;

  private static final int ZONES = 3;

  // Held, because the JDK forgets the level of a logger that nothing refers to.
  private static final java.util.logging.Logger GRPC_LOG =
      java.util.logging.Logger.getLogger("io.grpc");

  private final Vertx vertx;
  private final HttpEndpoint management;
  private final Consumer<JsonNode> written;
  private final int block = 2 * ThreadLocalRandom.current().nextInt(50, 120);
  private final Map<String, LightCluster> clusters = new ConcurrentHashMap<>();
  private final Set<String> imaged = ConcurrentHashMap.newKeySet();
  private final Queue<Server> nodes = new ConcurrentLinkedQueue<>();
  private final ExecutorService booting =
      Executors.newFixedThreadPool(8, Threads.named("light-boot"));
  private final CompletableFuture<Boolean> failure = new CompletableFuture<>();
  private volatile String seenVersion = "0";

  /** {@code written} is told of each object as it arrives at a cluster, and must not block. */
  public LightSite(Vertx vertx, HttpEndpoint management, Consumer<JsonNode> written) {
    // gRPC logs a stack trace for each client that leaves during a handshake.
    GRPC_LOG.setLevel(Level.SEVERE);
    this.vertx = vertx;
    this.management = management;
    this.written = written;
    management.post(
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", BareMetalHostJson.DEFINITION);
    watch();
  }

  public static String hostName(int number) {
    return "host-" + number;
  }

  public void addHost(int number) {
    management.post(
        BareMetalHostJson.PATH,
        BareMetalHostJson.available(hostName(number), address(block, number), number % ZONES));
  }

  /** The cluster that is, or will be, at the address of this number. */
  public LightCluster cluster(int number) {
    return clusters.computeIfAbsent(
        address(block + 1, number), address -> new LightCluster(vertx, address, written));
  }

  /** Throws what kept a server from booting, if anything did. */
  public void check() {
    failure.getNow(true);
  }

  @Override
  public void close() {

    booting.shutdownNow();
    nodes.forEach(Server::shutdownNow);
  }

  /** Retries until the CRD is served. The server ends a watch that falls behind. */
  private void watch() {
    Instant deadline = Instant.now().plusSeconds(30);
    while (true) {
      try {
        var unused =
            management.lines(
                BareMetalHostJson.PATH + "?watch=true&resourceVersion=" + seenVersion,
                this::onHostEvent,
                this::watchAgain);
        return;
      } catch (CompletionException notServedYet) {
        if (Instant.now().isAfter(deadline)) {
          throw notServedYet;
        }
        Threads.pause(Duration.ofMillis(100));
      }
    }
  }

  private void watchAgain() {
    if (!booting.isShutdown()) {
      var unused = CompletableFuture.runAsync(this::watch, booting).exceptionally(this::fail);
    }
  }

  private @Nullable Void fail(Throwable cause) {
    failure.completeExceptionally(cause);
    return null;
  }

  private void onHostEvent(String event) {
    JsonNode host = Json.read(event, JsonNode.class).path("object");
    // An error has no version, and the next watch then starts with every host.
    seenVersion = host.at("/metadata/resourceVersion").asText("0");
    if (host.path("spec").has("image") && imaged.add(host.at("/metadata/name").asText())) {
      var unused =
          CompletableFuture.completedFuture(host)
              .thenComposeAsync(this::provision, booting)
              .exceptionally(failure::completeExceptionally);
    }
  }

  private CompletableFuture<Boolean> provision(JsonNode host) {
    JsonNode config = documentIn(host.at("/spec/userData"), "userData");
    String hostname = documentIn(host.at("/spec/metaData"), "metaData").path("hostname").asText();
    String address = host.at("/status/hardware/nics/0/ip").asText();
    LightCluster cluster =
        requireNonNull(
            clusters.get(
                URI.create(config.at("/cluster/controlPlane/endpoint").asText()).getHost()));
    authority(config.at("/machine/ca")).ifPresent(cluster.talosAuthority()::complete);
    LightNode node = new LightNode(hostname, address, cluster, authority(config.at("/cluster/ca")));
    CompletableFuture<Boolean> boot =
        cluster
            .talosAuthority()
            .thenApply(
                authority -> {
                  nodes.add(node.listen(authority));
                  cluster.register(hostname, address, node.bootId);
                  return true;
                });
    HttpEndpoint.await(
        management.call(
            HttpMethod.PATCH,
            BareMetalHostJson.PATH + "/" + host.at("/metadata/name").asText(),
            "application/merge-patch+json",
            BareMetalHostJson.PROVISIONED));
    return boot;
  }

  private JsonNode documentIn(JsonNode secretRef, String key) {
    JsonNode secret =
        Json.read(management.get(SECRETS + "/" + secretRef.path("name").asText()), JsonNode.class);
    return Documents.read(decoded(secret.path("data").path(key))).get(0).content();
  }

  private static Optional<CertificateAuthority> authority(JsonNode pair) {
    return pair.path("key").asText("").isEmpty()
        ? Optional.empty()
        : Optional.of(
            CertificateAuthority.fromPem(decoded(pair.path("crt")), decoded(pair.path("key"))));
  }

  private static String decoded(JsonNode base64) {
    return new String(Base64.getDecoder().decode(base64.asText()), UTF_8);
  }

  private static String address(int block, int number) {
    return "127.%d.%d.%d".formatted(block, number / 250, number % 250 + 1);
  }
}
