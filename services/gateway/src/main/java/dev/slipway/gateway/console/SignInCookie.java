package dev.slipway.gateway.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.identity.SignInAttempt;
import io.vertx.core.http.Cookie;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a browser holds while it is at the issuer. Each attempt has a cookie of its own, so several
 * tabs can sign in at once.
 */
record SignInCookie(SignInAttempt attempt, ReturnPath next) {
  private static final String PREFIX = "slipway-sign-in-";
  private static final Duration LIFETIME = Duration.ofMinutes(15);

  void set(RoutingContext request, boolean secure) {
    String page =
        Base64.getUrlEncoder().withoutPadding().encodeToString(next.value().getBytes(UTF_8));
    request
        .response()
        .addCookie(cookie(attempt.text() + "." + page, secure).setMaxAge(LIFETIME.toSeconds()));
  }

  void clear(RoutingContext request, boolean secure) {
    request.response().addCookie(cookie("", secure).setMaxAge(0));
  }

  /** Empty unless this browser began the attempt of that state. */
  static Optional<SignInCookie> of(RoutingContext request, @Nullable String state) {
    Cookie cookie = request.request().getCookie(PREFIX + state);
    String[] parts = cookie == null ? new String[0] : cookie.getValue().split("\\.", -1);
    if (parts.length != 2) {
      return Optional.empty();
    }
    try {
      ReturnPath next = ReturnPath.of(new String(Base64.getUrlDecoder().decode(parts[1]), UTF_8));
      return SignInAttempt.parse(parts[0])
          .filter(attempt -> attempt.state().getValue().equals(state))
          .map(attempt -> new SignInCookie(attempt, next));
    } catch (IllegalArgumentException badlyEncoded) {
      return Optional.empty();
    }
  }

  private Cookie cookie(String value, boolean secure) {
    return BrowserRequests.cookie(PREFIX + attempt.state().getValue(), value, secure)
        .setPath(SignInLinks.CALLBACK);
  }
}
