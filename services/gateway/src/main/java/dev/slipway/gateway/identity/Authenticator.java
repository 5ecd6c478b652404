package dev.slipway.gateway.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.access.AccessFile;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Digests;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import jakarta.inject.Singleton;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Optional;

/** Finds the caller that a bearer token belongs to. */
@Singleton
public class Authenticator {
  private static final int SHORTEST_ROOT_TOKEN = 16;

  private final Optional<byte[]> rootDigest;
  private final Optional<byte[]> scraperDigest;
  private final NamedTokens named;
  private final UserSessions sessions;
  private final Optional<OidcTokens> oidc;
  private final Optional<AuthorizationCodeFlow> signIn;

  Authenticator(GatewayConfig config, AccessFile file, NamedTokens named, UserSessions sessions) {
    if (config.token().isEmpty() && file.oidc() == null) {
      throw new IllegalArgumentException(
          "SLIPWAY_TOKEN is required, unless SLIPWAY_ACCESS_FILE names an OIDC issuer");
    }
    if (config.token().filter(token -> token.length() < SHORTEST_ROOT_TOKEN).isPresent()) {
      throw new IllegalArgumentException(
          "SLIPWAY_TOKEN must have at least " + SHORTEST_ROOT_TOKEN + " characters");
    }
    this.rootDigest = config.token().map(Authenticator::digest);
    this.scraperDigest = config.metricsToken().map(Authenticator::digest);
    this.named = named;
    this.sessions = sessions;
    AccessFile.Oidc settings = file.oidc();
    if (settings == null) {
      this.oidc = Optional.empty();
      this.signIn = Optional.empty();
    } else {
      IssuerClient issuer = new IssuerClient(settings);
      OidcTokens tokens = new OidcTokens(settings, issuer);
      this.oidc = Optional.of(tokens);
      this.signIn =
          Optional.of(
              new AuthorizationCodeFlow(settings, issuer, tokens, config.oidcClientSecret()));
    }
  }

  /** Checks for the metrics token, which only the route of the metrics may accept. */
  public Optional<Caller> scraper(String token) {
    return scraperDigest
        .filter(known -> MessageDigest.isEqual(known, digest(token)))
        .map(
            known ->
                Caller.of("prometheus", Caller.Via.REST, Grant.of(Role.VIEWER, Grant.EVERYWHERE)));
  }

  /** Empty without an OIDC issuer. */
  public Optional<AuthorizationCodeFlow> signIn() {
    return signIn;
  }

  /** Checks for the root token only. That does not block, so it may run on an event loop. */
  public Optional<Caller> root(String token, Caller.Via via) {
    return rootDigest
        .filter(root -> MessageDigest.isEqual(root, digest(token)))
        .map(root -> Caller.admin("root", via));
  }

  /**
   * Checks for any type of token. It may block on the database or the issuer.
   *
   * @throws Refusal with 401 if the token is invalid, or 503 if it cannot be checked now
   */
  public Caller identify(String token, Caller.Via via) {
    Caller caller =
        root(token, via)
            .or(() -> named.identify(token, via))
            .or(() -> sessions.ofCli(token, via))
            .or(() -> oidc.flatMap(issuer -> issuer.identify(token, via)))
            .orElseThrow(() -> Refusal.unauthorized("the token is not known, or was revoked"));
    if (caller.expiresAt() != null && !Instant.now().isBefore(caller.expiresAt())) {
      throw Refusal.unauthorized("the token expired at " + caller.expiresAt());
    }
    return caller;
  }

  /**
   * Finds the caller of a console's cookie. It may block and refuse as {@link #identify} does,
   * since a token that was pasted in is checked again each time.
   */
  public Caller ofCookie(String cookie) {
    return sessions.ofConsole(cookie, token -> identify(token, Caller.Via.CONSOLE));
  }

  // Digests have one length, so the time that a comparison takes reveals nothing of the token.
  private static byte[] digest(String token) {
    return Digests.sha256(token.getBytes(UTF_8)).getBytes(UTF_8);
  }
}
