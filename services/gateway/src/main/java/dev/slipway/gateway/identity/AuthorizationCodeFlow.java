package dev.slipway.gateway.identity;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jwt.JWT;
import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenResponse;
import com.nimbusds.oauth2.sdk.auth.ClientAuthentication;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.ClientSecretPost;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponse;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponseParser;
import dev.slipway.gateway.access.AccessFile;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.ErrorMessages;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** OIDC's authorization code flow, with PKCE. Of the issuer's tokens, none is kept. */
public final class AuthorizationCodeFlow {
  private static final Logger LOG = Logger.getLogger(AuthorizationCodeFlow.class);
  private static final Duration DISCOVERY_KEPT = Duration.ofMinutes(5);
  private static final int CALLS_AT_ONCE = 32;

  private record Discovered(JsonNode document, Instant at) {}

  private interface IssuerCall<T> {
    T make() throws IOException;
  }

  private final AccessFile.Oidc settings;
  private final IssuerClient issuer;
  private final OidcTokens tokens;
  private final ClientID client;
  private final Optional<Secret> secret;

  /** Anyone can start a sign-in, so a slow issuer must not get all of the gateway's threads. */
  private final Semaphore calls = new Semaphore(CALLS_AT_ONCE);

  private volatile @Nullable Discovered discovered;

  AuthorizationCodeFlow(
      AccessFile.Oidc settings, IssuerClient issuer, OidcTokens tokens, Optional<String> secret) {
    this.settings = settings;
    this.issuer = issuer;
    this.tokens = tokens;
    this.client = new ClientID(requireNonNullElse(settings.clientId(), settings.audience()));
    // A file that a Secret was made from often ends in a line break.
    this.secret = secret.map(String::strip).filter(text -> !text.isEmpty()).map(Secret::new);
  }

  /** The issuer's host, by which people know it. */
  public String issuerName() {
    return URI.create(settings.issuer()).getHost();
  }

  /** Where the browser signs in. */
  public URI start(SignInAttempt attempt, URI callback) {
    return call(
        () -> {
          JsonNode discovery = discovery();
          return new AuthenticationRequest.Builder(
                  ResponseType.CODE, scope(discovery), client, callback)
              .endpointURI(IssuerClient.endpoint(discovery, "authorization_endpoint"))
              .state(attempt.state())
              .nonce(attempt.nonce())
              .codeChallenge(attempt.verifier(), CodeChallengeMethod.S256)
              .build()
              .toURI();
        });
  }

  /** Exchanges the code that the browser came back with. */
  public OidcUser finish(SignInAttempt attempt, URI callback, String code) {
    var grant =
        new AuthorizationCodeGrant(new AuthorizationCode(code), callback, attempt.verifier());
    return call(() -> tokens.signedIn(idTokenFor(grant), client, attempt.nonce()));
  }

  private JWT idTokenFor(AuthorizationCodeGrant grant) throws IOException {
    JsonNode discovery = discovery();
    URI endpoint = IssuerClient.endpoint(discovery, "token_endpoint");
    TokenRequest.Builder request =
        secret.isPresent()
            ? new TokenRequest.Builder(endpoint, authentication(discovery, secret.get()), grant)
            : new TokenRequest.Builder(endpoint, client, grant);
    TokenResponse response;
    try {
      response = OIDCTokenResponseParser.parse(issuer.post(request.build().toHTTPRequest()));
    } catch (ParseException e) {
      // The message may quote the reply, and so a token.
      throw new IOException("its token_endpoint does not answer as OIDC prescribes");
    }
    if (!(response instanceof OIDCTokenResponse success)) {
      throw refusal(response.toErrorResponse().getErrorObject());
    }
    JWT idToken = success.getOIDCTokens().getIDToken();
    if (idToken == null) {
      throw new IOException("its token_endpoint sent no ID token");
    }
    return idToken;
  }

  private static Refusal refusal(ErrorObject error) {
    String code = requireNonNullElse(error.getCode(), "HTTP " + error.getHTTPStatusCode());
    String advice =
        code.matches("(invalid|unauthorized)_client")
            ? "; check oidc.clientId and SLIPWAY_OIDC_CLIENT_SECRET"
            : "";
    return Refusal.unauthorized("the issuer answers the gateway with " + code + advice);
  }

  private ClientAuthentication authentication(JsonNode discovery, Secret given) {
    List<String> methods = texts(discovery.path("token_endpoint_auth_methods_supported"));
    return methods.contains("client_secret_post") && !methods.contains("client_secret_basic")
        ? new ClientSecretPost(client, given)
        : new ClientSecretBasic(client, given);
  }

  /** Some issuers name groups only for the scope {@code groups}, and others refuse that scope. */
  private Scope scope(JsonNode discovery) {
    List<String> offered = texts(discovery.path("scopes_supported"));
    Stream<String> usual =
        offered.isEmpty()
            ? Stream.of("profile", "email")
            : Stream.of("profile", "email", "groups").filter(offered::contains);
    Scope scope = new Scope("openid");
    (settings.scopes().isEmpty() ? usual : settings.scopes().stream()).forEach(scope::add);
    return scope;
  }

  private JsonNode discovery() throws IOException {
    Discovered known = discovered;
    if (known == null || known.at().plus(DISCOVERY_KEPT).isBefore(Instant.now())) {
      known = new Discovered(issuer.discover(), Instant.now());
      discovered = known;
    }
    return known.document();
  }

  private <T> T call(IssuerCall<T> call) {
    if (!calls.tryAcquire()) {
      throw Refusal.unavailable("too many sign-ins wait for the OIDC issuer");
    }
    try {
      return call.make();
    } catch (IOException e) {
      LOG.warnf("A sign-in at %s failed: %s", settings.issuer(), ErrorMessages.describe(e));
      throw Refusal.unavailable("the OIDC issuer cannot be used; the gateway's log says why");
    } finally {
      calls.release();
    }
  }

  private static List<String> texts(JsonNode list) {
    return list.valueStream().map(JsonNode::asText).toList();
  }
}
