package dev.slipway.bench.light;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.model.Json;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.pki.Tls;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One cluster: its Kubernetes API behind mutual TLS on an address of its own, and its Nodes. */
public final class LightCluster {
  public static final int PORT = 6443;
  static final Duration CERTIFICATE_LIFE = Duration.ofDays(1);

  private final Vertx vertx;
  private final String address;
  private final LightKubeApi api;
  private final CompletableFuture<CertificateAuthority> talosAuthority = new CompletableFuture<>();
  private final CompletableFuture<Boolean> serving = new CompletableFuture<>();
  private final List<Runnable> unanswered = new ArrayList<>();
  private boolean hangs;

  LightCluster(Vertx vertx, String address, Consumer<JsonNode> written) {
    this.vertx = vertx;
    this.address = address;
    this.api = new LightKubeApi(vertx, written);
  }

  public String address() {
    return address;
  }

  /** Starts the Kubernetes API, for the clients of this authority. */
  public void serve(CertificateAuthority authority) {
    Credential own =
        authority.issue(
            CertificateRequest.server(
                Subject.of("kube-apiserver"), List.of(address), KeyType.P256, CERTIFICATE_LIFE),
            Clock.systemUTC());
    HttpEndpoint.await(
        vertx
            .createHttpServer(
                new HttpServerOptions()
                    .setSsl(true)
                    .setClientAuth(ClientAuth.REQUIRED)
                    .setKeyCertOptions(KeyCertOptions.wrap(Tls.keyManager(own)))
                    .setTrustOptions(
                        TrustOptions.wrap(Tls.trustManager(authority.certificatePem()))))
            .exceptionHandler(clientLeft -> {})
            .requestHandler(
                request -> {
                  if (!hangs()) {
                    api.handle(request);
                  } else {
                    Context context = vertx.getOrCreateContext();
                    whenAnswering(
                        () -> context.runOnContext(unused -> request.connection().close()));
                  }
                })
            .listen(PORT, address));
    serving.complete(true);
  }

  /** Makes its API and its nodes accept connections but answer no call. */
  public synchronized void hang() {
    hangs = true;
  }

  /** Ends a hang. The calls that were waiting are cut off. */
  public synchronized void resume() {
    hangs = false;
    unanswered.forEach(Runnable::run);
    unanswered.clear();
  }

  synchronized boolean hangs() {
    return hangs;
  }

  /** A worker's config lacks the key, so its certificate waits for a control plane, as in Talos. */
  CompletableFuture<CertificateAuthority> talosAuthority() {
    return talosAuthority;
  }

  boolean serves() {
    return serving.isDone();
  }

  /** The Node is there, and Ready, as soon as the API is. */
  void register(String hostname, String nodeAddress, String bootId) {
    ObjectNode node = Json.object().put("apiVersion", "v1").put("kind", "Node");
    node.putObject("metadata")
        .put("name", hostname)
        .putObject("labels")
        .put("kubernetes.io/hostname", hostname)
        .put("kubernetes.io/os", "linux")
        .put("kubernetes.io/arch", "amd64");
    node.putObject("spec");
    ObjectNode status = node.putObject("status");
    status.putArray("addresses").addObject().put("type", "InternalIP").put("address", nodeAddress);
    status
        .putArray("conditions")
        .addObject()
        .put("type", "Ready")
        .put("status", "True")
        .put("message", "kubelet is posting ready status");
    status.putObject("nodeInfo").put("kubeletVersion", LightSite.KUBERNETES).put("bootID", bootId);
    api.store("nodes").put(node);
  }

  private synchronized void whenAnswering(Runnable action) {
    if (hangs) {
      unanswered.add(action);
    } else {
      action.run();
    }
  }
}
