package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.slipway.model.Digests;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.pki.Tls;
import dev.slipway.reconciler.source.git.TestRepository;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.SSLContext;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.transport.PacketLineOut;
import org.eclipse.jgit.transport.RefAdvertiser.PacketLineOutRefAdvertiser;
import org.eclipse.jgit.transport.UploadPack;

/** A server on loopback, for git's smart protocol and for files. */
final class WebServer implements AutoCloseable {
  static final String PASSWORD = "p@ss: w\"ord";

  final AtomicInteger fetches = new AtomicInteger();
  volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
  private final CertificateAuthority authority =
      CertificateAuthority.create(
          Subject.of("test"), KeyType.P256, Duration.ofDays(1), Clock.systemUTC());
  private final HttpServer server;
  private final boolean secured;

  /** A secured one speaks TLS, and asks for the password of the user deploy. */
  WebServer(boolean secured) throws IOException {
    this.secured = secured;
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server = secured ? HttpsServer.create(address, 0) : HttpServer.create(address, 0);
    if (server instanceof HttpsServer https) {
      https.setHttpsConfigurator(new HttpsConfigurator(tls()));
    }
    // On the one default thread, a connection that helm opens and does not use blocks all others.
    server.setExecutor(task -> new Thread(task).start());
    server.start();
  }

  SSLContext tls() {
    CertificateRequest request =
        CertificateRequest.server(
            Subject.of("server"), List.of("127.0.0.1"), KeyType.P256, Duration.ofHours(1));
    return Tls.context(authority.certificatePem(), authority.issue(request, Clock.systemUTC()));
  }

  String url() {
    return (secured ? "https" : "http") + "://127.0.0.1:" + server.getAddress().getPort();
  }

  Map<String, String> login(String password) {
    return Map.of(
        "username", "deploy", "password", password + "\n", "ca.crt", authority.certificatePem());
  }

  void serve(String path, String type, byte[] content) {
    serve(
        path,
        exchange -> {
          fetches.incrementAndGet();
          exchange.getResponseHeaders().add("Content-Type", type);
          exchange
              .getResponseHeaders()
              .add("Docker-Content-Digest", "sha256:" + Digests.sha256(content));
          if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseHeaders().add("Content-Length", "" + content.length);
            exchange.sendResponseHeaders(200, -1);
          } else {
            exchange.sendResponseHeaders(200, content.length);
            exchange.getResponseBody().write(content);
          }
        });
  }

  void serve(String path, TestRepository repository) {
    serve(path, exchange -> uploadPack(exchange, repository));
  }

  @Override
  public void close() {
    gate.complete(null);
    server.stop(0);
  }

  void serve(String path, HttpHandler handler) {
    String expected =
        "Basic " + Base64.getEncoder().encodeToString(("deploy:" + PASSWORD).getBytes(UTF_8));
    server.createContext(
        path,
        exchange -> {
          try (exchange) {
            if (secured
                && !expected.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
              exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"test\"");
              exchange.sendResponseHeaders(401, -1);
            } else {
              handler.handle(exchange);
            }
          }
        });
  }

  private void uploadPack(HttpExchange exchange, TestRepository repository) throws IOException {
    boolean listing = exchange.getRequestMethod().equals("GET");
    if (listing) {
      fetches.incrementAndGet();
      gate.join();
    }
    String type = "application/x-git-upload-pack-" + (listing ? "advertisement" : "result");
    exchange.getResponseHeaders().add("Content-Type", type);
    exchange.sendResponseHeaders(200, 0);
    try (Git git = repository.open();
        UploadPack pack = new UploadPack(git.getRepository());
        OutputStream out = exchange.getResponseBody()) {
      pack.setBiDirectionalPipe(false);
      pack.setExtraParameters(List.of("version=2"));
      if (listing) {
        pack.sendAdvertisedRefs(new PacketLineOutRefAdvertiser(new PacketLineOut(out)));
      } else {
        boolean zipped = exchange.getRequestHeaders().containsKey("Content-Encoding");
        InputStream in = exchange.getRequestBody();
        pack.upload(zipped ? new GZIPInputStream(in) : in, out, null);
      }
    }
  }
}
