package dev.slipway.common.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.pki.Tls;
import dev.slipway.process.ReadLimits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The server stands for a proxy that wants a client certificate, credentials and a tenant. */
class PrometheusCredentialsTest {
  private static final Duration DAY = Duration.ofDays(1);
  private static final String DATA =
      "{\"status\": \"success\", \"data\": {\"resultType\": \"scalar\", \"result\": [1, \"2\"]}}";

  private final Map<String, String> secret = new HashMap<>();
  private final HttpsServer server;
  private volatile String reply = DATA;

  PrometheusCredentialsTest() throws IOException {
    Clock clock = Clock.systemUTC();
    var authority = CertificateAuthority.create(Subject.of("ca"), KeyType.P256, DAY, clock);
    Credential client =
        authority.issue(CertificateRequest.client(Subject.of("c"), KeyType.P256, DAY), clock);
    Credential own =
        authority.issue(
            CertificateRequest.server(Subject.of("s"), List.of("127.0.0.1"), KeyType.P256, DAY),
            clock);
    secret.put("ca.crt", authority.certificatePem());
    secret.put("tls.crt", client.certificatePem());
    secret.put("tls.key", client.keyPem());
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(Tls.context(authority.certificatePem(), own)) {
          @Override
          public void configure(HttpsParameters parameters) {
            SSLParameters tls = getSSLContext().getDefaultSSLParameters();
            tls.setNeedClientAuth(true);
            parameters.setSSLParameters(tls);
          }
        });
    server.createContext(
        "/api/v1/query",
        exchange -> {
          try (exchange) {
            String who =
                exchange.getRequestHeaders().getFirst("X-Scope-OrgID")
                    + " "
                    + exchange.getRequestHeaders().getFirst("Authorization");
            boolean known = List.of("shop Bearer t0ken", "shop Basic dTpw").contains(who);
            byte[] body = reply.getBytes(UTF_8);
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(known ? 200 : 401, body.length);
            exchange.getResponseBody().write(body);
          }
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void aTokenOrAPasswordGoesWithTheTenantOverMutualTls() {
    assertThat(ask("shop")).isEqualTo("DENIED");
    secret.put("token", "t0ken\n");
    assertThat(ask("shop")).isEqualTo("data");
    assertThat(ask("other")).isEqualTo("DENIED");

    secret.putAll(Map.of("username", "u", "password", "p"));
    assertThatThrownBy(() -> ask("shop")).hasMessageContaining("both token and username");
    secret.remove("token");
    assertThat(ask("shop")).isEqualTo("data");
  }

  @Test
  void anUnknownAuthorityIsNotTrusted() {
    secret.remove("ca.crt");

    assertThat(ask("shop")).isEqualTo("TLS");
  }

  @Test
  void aPartialOrForeignReplyIsNoData() {
    secret.put("token", "t0ken");

    reply = DATA.replace("\"data\"", "\"warnings\": [\"a store is away\"], \"data\"");
    assertThat(ask("shop")).isEqualTo("PARTIAL");
    reply = "<html>";
    assertThat(ask("shop")).isEqualTo("BAD_REPLY");
  }

  private String ask(String tenant) {
    PrometheusCredentials credentials = new PrometheusCredentials(secret);
    QueryResult answer =
        new HttpPrometheusClient(
                credentials.newClient(),
                "https://127.0.0.1:" + server.getAddress().getPort(),
                credentials.headers(tenant),
                Duration.ofMinutes(1),
                ReadLimits.of(Map.of()),
                "")
            .instant("2", Instant.EPOCH)
            .join();
    return answer instanceof QueryResult.Failed failed ? failed.cause().name() : "data";
  }
}
