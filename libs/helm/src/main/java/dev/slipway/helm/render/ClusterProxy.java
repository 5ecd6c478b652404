package dev.slipway.helm.render;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.model.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.function.Function;

/**
 * A read-only proxy on loopback through which one run of helm sees the cluster. Helm gets no
 * credentials, and each {@code lookup} is recorded.
 */
final class ClusterProxy implements AutoCloseable {
  static {
    // The JDK reads it once, at its first HTTP server. Without it, each call waits for an ACK.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /** Kubernetes' clients send no token over plain HTTP, so the secret is in the address. */
  private final String prefix = "/" + UUID.randomUUID();

  private final Capabilities capabilities;
  private final Function<String, Lookups.Answer> lookups;
  private final HttpServer server;

  ClusterProxy(Capabilities capabilities, Function<String, Lookups.Answer> lookups) {
    this.capabilities = capabilities;
    this.lookups = lookups;
    try {
      server =
          HttpServer.create(
              new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot listen on loopback", e);
    }
    server.createContext(prefix + "/", this::handle);
    server.start();
  }

  String kubeconfig() {
    return """
        apiVersion: v1
        kind: Config
        clusters: [{name: proxy, cluster: {server: "http://127.0.0.1:%d%s"}}]
        contexts: [{name: proxy, context: {cluster: proxy}}]
        current-context: proxy
        """
        .formatted(server.getAddress().getPort(), prefix);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getRawPath().substring(prefix.length());
      String query = requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
      boolean root = path.equals("/api") || path.equals("/apis");
      // A lookup of a kind that is not served ends up at the root too.
      boolean discovery =
          root
              && String.valueOf(exchange.getRequestHeaders().getFirst("Accept"))
                  .contains("apidiscovery");
      Lookups.Answer answer;
      if (!exchange.getRequestMethod().equals("GET")) {
        answer =
            Lookups.Answer.refusal(HttpURLConnection.HTTP_BAD_METHOD, "a rendering writes nothing");
      } else if (path.equals("/version")) {
        answer = Lookups.Answer.ok((ObjectNode) capabilities.version());
      } else if (discovery) {
        answer = Lookups.Answer.ok(capabilities.discovery(path.equals("/api")));
      } else {
        answer =
            root || path.contains("/" + Capabilities.FAKE_RESOURCE_PREFIX)
                ? Lookups.Answer.ABSENT
                : lookups.apply(query.contains("Selector=") ? path + "?" + query : path);
      }
      // The chart may bring that group's CRDs itself, so its lookup finds nothing and does not
      // fail.
      if (answer.equals(Lookups.Answer.ABSENT) && path.matches("/apis/[^/]+/[^/]+")) {
        answer =
            Lookups.Answer.ok(Json.object().put("apiVersion", "v1").put("kind", "APIResourceList"));
      }
      byte[] body = Json.bytes(answer.body());
      exchange
          .getResponseHeaders()
          .set("Content-Type", discovery ? Capabilities.WHOLE_DISCOVERY : "application/json");
      exchange.sendResponseHeaders(answer.code(), body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
