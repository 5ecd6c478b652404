package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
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
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** An OIDC issuer on loopback, behind TLS from an authority of its own. */
public final class TestOidcIssuer implements AutoCloseable {
  private static final Duration DAY = Duration.ofDays(1);

  private final CertificateAuthority authority =
      CertificateAuthority.create(Subject.of("issuer"), KeyType.P256, DAY, Clock.systemUTC());
  private final HttpsServer server;
  private volatile RSAKey key = newKey();

  public TestOidcIssuer() {
    try {
      server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    var request = CertificateRequest.server(Subject.EMPTY, List.of("127.0.0.1"), KeyType.P256, DAY);
    server.setHttpsConfigurator(
        new HttpsConfigurator(Tls.context(ca(), authority.issue(request, Clock.systemUTC()))));
    server.createContext(
        "/.well-known/openid-configuration",
        exchange ->
            answer(exchange, Json.text(Map.of("issuer", url(), "jwks_uri", url() + "/keys"))));
    server.createContext("/keys", exchange -> answer(exchange, new JWKSet(key).toString(true)));
    server.start();
  }

  public String url() {
    return "https://127.0.0.1:" + server.getAddress().getPort();
  }

  public String ca() {
    return authority.certificatePem();
  }

  /** Those of a good token for tester. */
  public JWTClaimsSet.Builder claims(String... groups) {
    return new JWTClaimsSet.Builder()
        .issuer(url())
        .audience("slipway")
        .subject("tester")
        .claim("groups", List.of(groups))
        .claim("exp", Instant.now().plus(DAY).getEpochSecond());
  }

  public String sign(JWTClaimsSet.Builder claims) {
    try {
      SignedJWT jwt =
          new SignedJWT(
              new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(key.getKeyID()).build(),
              claims.build());
      jwt.sign(new RSASSASigner(key));
      return jwt.serialize();
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  public void rotateKey() {
    key = newKey();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private static RSAKey newKey() {
    try {
      return new RSAKeyGenerator(2048).keyID(UUID.randomUUID().toString()).generate();
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void answer(HttpExchange exchange, String json) throws IOException {
    byte[] body = json.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }
}
