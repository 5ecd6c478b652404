package dev.slipway.addons.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.slipway.model.Json;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.pki.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One server on loopback is both an HTTP repository and an OCI registry. It has a CA of its own,
 * and wants a password.
 */
class RepositoryTest extends AddonSetTestBase {
  private static final String PASSWORD = "pa55: \"w0rd\"";
  private static final String MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";

  private final CertificateAuthority authority =
      CertificateAuthority.create(
          Subject.of("charts"), KeyType.P256, Duration.ofDays(1), Clock.systemUTC());
  private final Map<String, byte[]> files = new ConcurrentHashMap<>();
  private final AtomicInteger downloads = new AtomicInteger();
  private HttpsServer server;
  private byte[] archive;

  @BeforeEach
  void serveTheChart(@TempDir Path folder) throws Exception {
    addons.runHelm("package", PROBE, "--destination", folder.toString());
    addons.runHelm("repo", "index", folder.toString());
    archive = Files.readAllBytes(folder.resolve("probe-1.0.0.tgz"));
    files.put("/charts/probe-1.0.0.tgz", archive);
    files.put("/charts/index.yaml", Files.readAllBytes(folder.resolve("index.yaml")));
    byte[] manifest =
        Json.bytes(
            Map.of(
                "schemaVersion",
                2,
                "mediaType",
                MANIFEST_TYPE,
                "config",
                blob(
                    "config.v1+json",
                    Json.bytes(Map.of("name", "probe", "version", "1.0.0", "apiVersion", "v2"))),
                "layers",
                List.of(blob("chart.content.v1.tar+gzip", archive))));
    files.put("/v2/charts/probe/manifests/1.0.0", manifest);
    files.put("/v2/charts/probe/manifests/" + digest(manifest), manifest);

    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    CertificateRequest name =
        CertificateRequest.server(
            Subject.of("server"), List.of("127.0.0.1"), KeyType.P256, Duration.ofHours(1));
    server.setHttpsConfigurator(
        new HttpsConfigurator(
            Tls.context(authority.certificatePem(), authority.issue(name, Clock.systemUTC()))));
    server.createContext("/", this::answer);
    // On the one default thread, a connection that helm opens and does not use blocks all others.
    server.setExecutor(task -> new Thread(task).start());
    server.start();
  }

  @AfterEach
  void stopServing() {
    server.stop(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"https", "oci"})
  void downloadsAChartOnceForAllWithTheLoginAndNeverGivesItToASetWithout(String scheme)
      throws IOException {
    String release =
        "name: a, version: 1.0.0, credentialsSecretRef: {name: login}, repository: '"
            + scheme
            + "://127.0.0.1:"
            + server.getAddress().getPort()
            + "/charts'";
    addons.want(release);
    assertThat(addons.message()).endsWith("there is no Secret login");
    addons.createNamespace();
    logIn(addons, PASSWORD);
    addons.until("Ready");

    try (AddonSetFixture other = addons.sibling()) {
      other.createNamespace();
      logIn(other, "wr0ng-guess");
      other.want(release).until("ChartUnavailable");
      assertThat(other.message()).contains("401").doesNotContain("wr0ng");
      assertThat(other.history("a")).isEmpty();

      logIn(other, PASSWORD);
      assertThat(other.until("Ready").data("a")).containsEntry("version", "1.0.0");
    }
    assertThat(downloads).hasValue(1);
    assertThat(addons.file("calls") + addons.file("environment") + addons.stored())
        .doesNotContain("w0rd");
    assertThat(addons.home.resolve("runs")).isEmptyDirectory();
  }

  private void logIn(AddonSetFixture set, String password) {
    set.putSecret(
        "login",
        Map.of("username", "me", "password", password, "ca.crt", authority.certificatePem()));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String login =
          "Basic " + Base64.getEncoder().encodeToString(("me:" + PASSWORD).getBytes(UTF_8));
      byte[] body = files.get(exchange.getRequestURI().getPath());
      if (!login.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
        exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"charts\"");
        exchange.sendResponseHeaders(401, -1);
        return;
      }
      if (body == null) {
        exchange.sendResponseHeaders(404, -1);
        return;
      }
      exchange
          .getResponseHeaders()
          .set(
              "Content-Type",
              exchange.getRequestURI().getPath().contains("/manifests/")
                  ? MANIFEST_TYPE
                  : "application/octet-stream");
      exchange.getResponseHeaders().set("Docker-Content-Digest", digest(body));
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.getResponseHeaders().set("Content-Length", String.valueOf(body.length));
        exchange.sendResponseHeaders(200, -1);
        return;
      }
      downloads.addAndGet(Arrays.equals(body, archive) ? 1 : 0);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Map<String, Object> blob(String type, byte[] content) {
    files.put("/v2/charts/probe/blobs/" + digest(content), content);
    return Map.of(
        "mediaType",
        "application/vnd.cncf.helm." + type,
        "digest",
        digest(content),
        "size",
        content.length);
  }

  private static String digest(byte[] content) {
    try {
      return "sha256:"
          + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
