package dev.slipway.gateway.identity;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSKeySelector;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWT;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.validators.IDTokenValidator;
import dev.slipway.gateway.access.AccessFile;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Json;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks the signed tokens of one OIDC issuer. No refusal quotes anything of a token. */
final class OidcTokens {
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);
  private static final Pattern USER = Pattern.compile("\\P{C}{1,255}");

  private final AccessFile.Oidc settings;
  private final IssuerKeys keys;
  private final JWSKeySelector<SecurityContext> signingKeys;
  private final DefaultJWTProcessor<SecurityContext> signatures = new DefaultJWTProcessor<>();

  OidcTokens(AccessFile.Oidc settings, IssuerClient client) {
    this.settings = settings;
    this.keys = new IssuerKeys(settings.issuer(), client);
    Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
    algorithms.addAll(List.of(JWSAlgorithm.ES256, JWSAlgorithm.ES384, JWSAlgorithm.ES512));
    this.signingKeys = new JWSVerificationKeySelector<>(algorithms, keys.source());
    signatures.setJWSKeySelector(signingKeys);
    signatures.setJWSTypeVerifier(
        new DefaultJOSEObjectTypeVerifier<>(
            JOSEObjectType.JWT,
            new JOSEObjectType("at+jwt"),
            new JOSEObjectType("application/at+jwt"),
            null));
    // The claims are checked here, so that each refusal can name its cause.
    signatures.setJWTClaimsSetVerifier((claims, context) -> {});
  }

  /** Empty if the token is not a signed JWT. {@link Authenticator} checks the expiry. */
  Optional<Caller> identify(String token, Caller.Via via) {
    try {
      SignedJWT jwt = SignedJWT.parse(token);
      require(settings.issuer().equals(jwt.getJWTClaimsSet().getIssuer()), "is of another issuer");
      return Optional.of(callerOf(verified(jwt), via));
    } catch (ParseException e) {
      return Optional.empty();
    }
  }

  /** Checks the ID token that ends a sign-in. */
  OidcUser signedIn(JWT idToken, ClientID client, Nonce nonce) {
    try {
      new IDTokenValidator(new Issuer(settings.issuer()), client, signingKeys, null)
          .validate(idToken, nonce);
      return userIn(idToken.getJWTClaimsSet());
    } catch (BadJWTException e) {
      throw Refusal.unauthorized("the issuer's ID token is refused: " + e.getMessage());
    } catch (BadJOSEException | JOSEException | ParseException e) {
      throw unverified(e);
    }
  }

  private JWTClaimsSet verified(SignedJWT jwt) {
    try {
      return signatures.process(jwt, null);
    } catch (BadJOSEException | JOSEException e) {
      throw unverified(e);
    }
  }

  private Refusal unverified(Exception cause) {
    boolean keysUnknown =
        cause instanceof RateLimitReachedException
            ? keys.failing()
            : cause instanceof KeySourceException;
    return keysUnknown
        ? Refusal.unavailable("the OIDC issuer's keys cannot be read; the gateway's log says why")
        : Refusal.unauthorized(
            "the token is no ID or access token signed with a key of the issuer");
  }

  private Caller callerOf(JWTClaimsSet claims, Caller.Via via) {
    require(
        claims.getAudience().contains(settings.audience()),
        "is not for the audience " + settings.audience());
    require(claims.getExpirationTime() != null, "has no expiry");
    require(
        claims.getNotBeforeTime() == null
            || claims.getNotBeforeTime().toInstant().isBefore(Instant.now().plus(CLOCK_SKEW)),
        "is not valid yet");
    return userIn(claims).asCaller(settings, via, claims.getExpirationTime().toInstant());
  }

  private OidcUser userIn(JWTClaimsSet claims) {
    JsonNode all = Json.tree(claims.toJSONObject());
    JsonNode user = claim(all, settings.userClaim());
    require(
        user.isTextual() && USER.matcher(user.asText()).matches(),
        "has no usable claim " + settings.userClaim());
    // Many issuers let users type in any address.
    require(
        !settings.userClaim().equals("email")
            || !all.has("email_verified")
            || all.get("email_verified").asText().equals("true"),
        "has an email address that is not verified");
    JsonNode groups = claim(all, settings.groupsClaim());
    List<String> memberOf =
        groups.isTextual()
            ? List.of(groups.asText())
            : groups.valueStream().filter(JsonNode::isTextual).map(JsonNode::asText).toList();
    return new OidcUser(OidcUser.sourceOf(settings), user.asText(), memberOf);
  }

  private static JsonNode claim(JsonNode claims, String name) {
    return name.startsWith("/") ? claims.at(name) : claims.path(name);
  }

  private static void require(boolean rule, String fault) {
    if (!rule) {
      throw Refusal.unauthorized("the token " + fault);
    }
  }
}
