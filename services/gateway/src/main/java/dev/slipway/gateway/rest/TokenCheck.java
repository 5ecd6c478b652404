package dev.slipway.gateway.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.GatewayConfig;
import dev.slipway.model.Digests;
import dev.slipway.model.admission.Problem;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.security.MessageDigest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses every request that lacks the bearer token, before its body is read. Health and metrics
 * are open, and a webhook checks its own signature.
 */
@Singleton
class TokenCheck {
  private static final int BEFORE_ALL_ROUTES = 1000;
  private static final String SCHEME = "Bearer ";
  private static final int SHORTEST_TOKEN = 16;
  private static final Pattern OPEN_PATHS =
      Pattern.compile("/q/(metrics|health(/(live|ready|started))?)/?|/api/v1/webhooks/[-a-z0-9]+");

  private final byte[] tokenDigest;

  TokenCheck(GatewayConfig config) {
    if (config.token().length() < SHORTEST_TOKEN) {
      throw new IllegalArgumentException(
          "SLIPWAY_TOKEN must have at least " + SHORTEST_TOKEN + " characters");
    }
    this.tokenDigest = digest(config.token());
  }

  void register(@Observes Filters filters) {
    filters.register(this::check, BEFORE_ALL_ROUTES);
  }

  private void check(RoutingContext request) {
    if (OPEN_PATHS.matcher(request.normalizedPath()).matches()
        || carriesToken(request.request().getHeader("Authorization"))) {
      request.next();
      return;
    }
    // Whatever body follows is dropped, so that its sender gets to read the answer.
    request.request().resume();
    Answers.send(
        request.response().putHeader("WWW-Authenticate", "Bearer"),
        Problem.of(
            401,
            "Unauthorized",
            "the request needs the header Authorization: Bearer TOKEN, with a valid token"));
  }

  private boolean carriesToken(@Nullable String header) {
    return header != null
        && header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
        && MessageDigest.isEqual(tokenDigest, digest(header.substring(SCHEME.length()).strip()));
  }

  // Digests are of one length, so the comparison's time tells nothing of the token.
  private static byte[] digest(String token) {
    return Digests.sha256(token.getBytes(UTF_8)).getBytes(UTF_8);
  }
}
