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
import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.pkce.CodeChallenge;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.util.URLUtils;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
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
import java.util.concurrent.ConcurrentHashMap;

/** An OIDC issuer on loopback, behind TLS from an authority of its own. */
public final class TestOidcIssuer implements AutoCloseable {
  public static final String CLIENT_SECRET = "the client's secret: +%";

  private static final Duration DAY = Duration.ofDays(1);

  private final CertificateAuthority authority =
      CertificateAuthority.create(Subject.of("issuer"), KeyType.P256, DAY, Clock.systemUTC());
  private final HttpsServer server;
  private final Map<AuthorizationCode, AuthenticationRequest> codes = new ConcurrentHashMap<>();
  private volatile RSAKey key = newKey();

  /** The claims of whoever signs in next. The nonce is added unless they have one. */
  public volatile JWTClaimsSet.Builder nextUser;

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
        "/.well-known/openid-configuration", exchange -> answer(exchange, Json.text(discovery())));
    server.createContext("/authorize", this::authorize);
    server.createContext("/token", this::exchangeCode);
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

  private Map<String, Object> discovery() {
    return Map.of(
        "issuer", url(),
        "jwks_uri", url() + "/keys",
        "authorization_endpoint", url() + "/authorize",
        "token_endpoint", url() + "/token",
        "scopes_supported", List.of("openid", "email", "groups", "offline_access"));
  }

  /** A page with one link, so that the way back starts on another site, as it really does. */
  private void authorize(HttpExchange exchange) throws IOException {
    AuthenticationRequest request;
    try {
      request = AuthenticationRequest.parse(exchange.getRequestURI());
    } catch (ParseException e) {
      throw new IOException(e);
    }
    AuthorizationCode code = new AuthorizationCode();
    codes.put(code, request);
    String page =
        "<link rel=icon href=data:,><a href='%s?code=%s&state=%s'>Continue</a>"
            .formatted(request.getRedirectionURI(), code, request.getState());
    answer(exchange, 200, "text/html", page);
  }

  private void exchangeCode(HttpExchange exchange) throws IOException {
    ClientSecretBasic client;
    AuthorizationCodeGrant grant;
    try {
      client = ClientSecretBasic.parse(exchange.getRequestHeaders().getFirst("Authorization"));
      grant =
          AuthorizationCodeGrant.parse(
              URLUtils.parseParameters(
                  new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
    } catch (ParseException e) {
      throw new IOException(e);
    }
    AuthenticationRequest request = codes.remove(grant.getAuthorizationCode());
    if (request == null
        || !client.getClientID().equals(request.getClientID())
        || !client.getClientSecret().getValue().equals(CLIENT_SECRET)
        || !request.getRedirectionURI().equals(grant.getRedirectionURI())
        || !CodeChallenge.compute(CodeChallengeMethod.S256, grant.getCodeVerifier())
            .equals(request.getCodeChallenge())) {
      answer(exchange, 400, "application/json", Json.text(Map.of("error", "invalid_grant")));
      return;
    }
    var claims =
        new JWTClaimsSet.Builder()
            .claim("nonce", request.getNonce().getValue())
            .claim("iat", Instant.now().getEpochSecond());
    nextUser.getClaims().forEach(claims::claim);
    answer(
        exchange,
        Json.text(Map.of("token_type", "Bearer", "access_token", "a", "id_token", sign(claims))));
  }

  private static RSAKey newKey() {
    try {
      return new RSAKeyGenerator(2048).keyID(UUID.randomUUID().toString()).generate();
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void answer(HttpExchange exchange, String json) throws IOException {
    answer(exchange, 200, "application/json", json);
  }

  private static void answer(HttpExchange exchange, int status, String type, String text)
      throws IOException {
    byte[] body = text.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }
}
