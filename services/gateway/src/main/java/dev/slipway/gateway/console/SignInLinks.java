package dev.slipway.gateway.console;

import dev.slipway.common.config.PublicUrl;
import dev.slipway.common.config.ServiceConfig;
import dev.slipway.gateway.identity.Authenticator;
import dev.slipway.gateway.identity.AuthorizationCodeFlow;
import dev.slipway.gateway.request.Refusal;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The addresses of signing in through the issuer. All are under the public URL, never under a host
 * that a request names, and the browser must keep its cookies from the first to the last.
 */
@Singleton
public class SignInLinks {
  static final String START = BrowserRequests.HOME + "/oidc/start";
  static final String CALLBACK = BrowserRequests.HOME + "/oidc/callback";
  static final String CLI_LOGIN = BrowserRequests.HOME + "/cli-login";

  private final Optional<AuthorizationCodeFlow> flow;
  private final Optional<PublicUrl> publicUrl;

  SignInLinks(Authenticator authenticator, ServiceConfig config) {
    this.flow = authenticator.signIn();
    this.publicUrl = config.publicUrl();
  }

  /** The link that {@code slipway login} prints. It always passes the issuer. */
  public URI forCli(@Nullable String challenge) {
    return start(ReturnPath.of(cliLogin(challenge)));
  }

  static String cliLogin(@Nullable String challenge) {
    return CLI_LOGIN + "?challenge=" + checkedChallenge(challenge);
  }

  static String checkedChallenge(@Nullable String challenge) {
    if (challenge == null || !challenge.matches("[0-9a-f]{64}")) {
      throw Refusal.badRequest("challenge: must be 64 hexadecimal digits; is the link complete?");
    }
    return challenge;
  }

  boolean hasIssuer() {
    return flow.isPresent();
  }

  boolean isSetUp() {
    return flow.isPresent() && publicUrl.isPresent();
  }

  URI start(ReturnPath next) {
    return publicUrl().resolve(next.through(START));
  }

  URI callback() {
    return publicUrl().resolve(CALLBACK);
  }

  AuthorizationCodeFlow flow() {
    return flow.orElseThrow(SignInLinks::noIssuer);
  }

  PublicUrl publicUrl() {
    if (flow.isEmpty()) {
      throw noIssuer();
    }
    return publicUrl.orElseThrow(
        () -> Refusal.conflict("nobody can sign in until the gateway has SLIPWAY_PUBLIC_URL"));
  }

  private static Refusal noIssuer() {
    return Refusal.conflict("the gateway's access file names no OIDC issuer; use a token");
  }
}
