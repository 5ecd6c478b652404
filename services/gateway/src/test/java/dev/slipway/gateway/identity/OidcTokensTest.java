package dev.slipway.gateway.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.slipway.gateway.TestOidcIssuer;
import dev.slipway.gateway.access.AccessFile;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OidcTokensTest {
  private final TestOidcIssuer issuer = new TestOidcIssuer();
  private OidcTokens tokens = tokens(issuer.ca(), "sub", "groups");

  @AfterEach
  void stopIssuer() {
    issuer.close();
  }

  @Test
  void givesTheRolesOfTheUserAndOfItsGroups() {
    assertThat(identify(issuer.claims("shop-team", "choir")).grants())
        .containsExactly(Grant.of(Role.OPERATOR, "shop"));

    tokens = tokens(issuer.ca(), "email", "/realm/roles");
    JWTClaimsSet.Builder claims =
        issuer
            .claims()
            .claim("email", "tester@example.com")
            .claim("realm", Map.of("roles", "shop-team"));

    assertThat(identify(claims).name()).isEqualTo("user:tester@example.com");
    assertThat(identify(claims).grants())
        .containsExactly(Grant.of(Role.OPERATOR, "shop"), Grant.of(Role.VIEWER, "*"));
    assertRefused(issuer.sign(claims.claim("email_verified", false)), 401, "not verified");
  }

  @Test
  void namesTheClaimThatIsWrong() {
    long later = Instant.now().plusSeconds(600).getEpochSecond();
    Map.of(
            "another issuer", issuer.claims().issuer(issuer.url() + "/other"),
            "audience slipway", issuer.claims().audience("grafana"),
            "no expiry", issuer.claims().claim("exp", null),
            "not valid yet", issuer.claims().claim("nbf", later),
            "claim sub", issuer.claims().subject("tester\nroot"))
        .forEach((fault, claims) -> assertRefused(issuer.sign(claims), 401, fault));
  }

  @Test
  void takesOnlyTheIssuersSignature() throws Exception {
    String[] good = issuer.sign(issuer.claims()).split("\\.", -1);
    String[] other = issuer.sign(issuer.claims("shop-team")).split("\\.", -1);
    SignedJWT symmetric = new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), issuer.claims().build());
    symmetric.sign(new MACSigner(new byte[32]));

    assertRefused(good[0] + "." + other[1] + "." + good[2], 401, "signed with a key of the issuer");
    assertRefused(symmetric.serialize(), 401, "signed with a key of the issuer");
    assertThat(tokens.identify(new PlainJWT(issuer.claims().build()).serialize(), Caller.Via.REST))
        .isEmpty();
  }

  @Test
  void followsANewKeyAndOutlastsAnOutage() {
    String old = issuer.sign(issuer.claims());
    assertThat(tokens.identify(old, Caller.Via.REST)).isPresent();

    issuer.rotateKey();
    assertThat(identify(issuer.claims()).name()).isEqualTo("user:tester");
    assertRefused(old, 401, "signed with a key of the issuer");

    issuer.close();
    assertThat(identify(issuer.claims()).name()).isEqualTo("user:tester");
  }

  @Test
  void anIssuerThatIsNotTrustedIsAnOutageAndNoFaultOfTheToken() {
    tokens = tokens(null, "sub", "groups");

    // The third is past the limit on requests to the issuer.
    for (int attempt = 0; attempt < 3; attempt++) {
      assertRefused(issuer.sign(issuer.claims()), 503, "keys cannot be read");
    }
  }

  private OidcTokens tokens(String ca, String userClaim, String groupsClaim) {
    var settings =
        new AccessFile.Oidc(
            issuer.url(),
            "slipway",
            ca,
            userClaim,
            groupsClaim,
            null,
            List.of(),
            Duration.ofHours(1),
            List.of(
                new AccessFile.Binding(
                    List.of(), List.of("shop-team"), Role.OPERATOR, List.of("shop")),
                new AccessFile.Binding(
                    List.of("tester@example.com"), List.of(), Role.VIEWER, List.of("*"))));
    return new OidcTokens(settings, new IssuerClient(settings));
  }

  private Caller identify(JWTClaimsSet.Builder claims) {
    return tokens.identify(issuer.sign(claims), Caller.Via.REST).orElseThrow();
  }

  private void assertRefused(String token, int status, String fault) {
    assertThatThrownBy(() -> tokens.identify(token, Caller.Via.REST))
        .hasMessageContaining(fault)
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.problem().status()).isEqualTo(status));
  }
}
