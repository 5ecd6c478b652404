package dev.slipway.gateway.rest;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.console.BrowserRequests;
import dev.slipway.gateway.identity.Authenticator;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Problem;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs before every route. It identifies the caller before the body is read, and refuses one who
 * has no role for the path. {@link RoleFilter} then checks the role of the matched route.
 */
@Singleton
class AuthenticationFilter {
  private static final int BEFORE_ALL_ROUTES = 1000;
  private static final String SCHEME = "Bearer ";

  private static final Duration BETWEEN_CHECKS_OF_A_STREAM = Duration.ofSeconds(10);

  /** Health and metrics, and the routes that check a signature, a code or a session themselves. */
  private static final Pattern OPEN =
      Pattern.compile(
          "/q/(metrics|health(/(live|ready|started))?)/?|/api/v1/(webhooks/[-a-z0-9]+|login|logout)");

  private static final Pattern IN_A_NAMESPACE = Pattern.compile("/api/v1/namespaces/([^/]+)/.*");

  /** Any other path is for admins of every namespace. */
  private static final Pattern FOR_ANY_ROLE =
      Pattern.compile("/api/v1/.*|/console(/.*)?|/q/openapi(\\.(json|yaml|yml))?|/q/asyncapi");

  private final Authenticator authenticator;

  AuthenticationFilter(Authenticator authenticator) {
    this.authenticator = authenticator;
  }

  static boolean isOpen(RoutingContext request) {
    return OPEN.matcher(request.normalizedPath()).matches()
        || BrowserRequests.needsNoToken(request);
  }

  void register(@Observes Filters filters) {
    filters.register(this::check, BEFORE_ALL_ROUTES);
  }

  private void check(RoutingContext request) {
    if (BrowserRequests.isForConsole(request) && BrowserRequests.mayBeForged(request)) {
      refuse(
          request, Refusal.forbidden("the console takes writes only from its own pages").problem());
      return;
    }

    if (isOpen(request)) {
      request.next();
      return;
    }
    var unused =
        identify(request)
            .map(caller -> checkPath(request, caller))
            .onSuccess(caller -> proceed(request, caller))
            .onFailure(failure -> refuse(request, JsonResponses.problemOf(failure)));
  }

  private Future<Caller> identify(RoutingContext request) {
    Vertx vertx = request.vertx();
    if (BrowserRequests.isForConsole(request)) {
      Optional<String> cookie = BrowserRequests.session(request);
      return vertx.executeBlocking(() -> signedIn(cookie), false);
    }
    String token = bearerToken(request).orElse(null);
    if (token == null) {
      return Future.failedFuture(
          Refusal.unauthorized("the request needs the header Authorization: Bearer TOKEN"));
    }
    return authenticator
        .root(token, Caller.Via.REST)
        .or(
            () ->
                request.normalizedPath().equals("/api/v1/metrics")
                    ? authenticator.scraper(token)
                    : Optional.empty())
        .map(root -> Future.succeededFuture(root))
        .orElseGet(
            () ->
                vertx.executeBlocking(() -> authenticator.identify(token, Caller.Via.REST), false));
  }

  private Caller signedIn(Optional<String> cookie) {
    return authenticator.ofCookie(cookie.orElseThrow(() -> Refusal.unauthorized("sign in first")));
  }

  static Optional<String> bearerToken(RoutingContext request) {
    return Optional.ofNullable(request.request().getHeader("Authorization"))
        .filter(header -> header.regionMatches(true, 0, SCHEME, 0, SCHEME.length()))
        .map(header -> header.substring(SCHEME.length()).strip());
  }

  private static Caller checkPath(RoutingContext request, Caller caller) {
    String path = request.normalizedPath();
    Matcher inside = IN_A_NAMESPACE.matcher(path);
    if (inside.matches()) {
      HttpMethod method = request.request().method();
      boolean reads = method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD);
      caller.require(reads ? Role.VIEWER : Role.OPERATOR, inside.group(1));
    } else if (FOR_ANY_ROLE.matcher(path).matches()) {
      caller.requireSomewhere(Role.VIEWER);
    } else {
      caller.require(Role.ADMIN, Grant.EVERYWHERE);
    }
    return caller;
  }

  private void proceed(RoutingContext request, Caller caller) {
    Callers.attach(request, caller);
    Instant expiry = caller.expiresAt();
    if (expiry != null) {
      request.addHeadersEndHandler(
          sent -> {
            String type = request.response().headers().get("Content-Type");
            if (type != null && type.startsWith("text/event-stream")) {
              checkStreamLater(request, expiry);
            }
          });
    }
    request.next();
  }

  private void checkStreamLater(RoutingContext request, Instant expiry) {
    long delay =
        Math.min(
            BETWEEN_CHECKS_OF_A_STREAM.toMillis(),
            expiry.toEpochMilli() - System.currentTimeMillis());
    request.vertx().setTimer(Math.max(1, delay), timer -> checkStream(request, expiry));
  }

  /** Ends a stream whose token has expired or is revoked. If the check fails, it goes on. */
  private void checkStream(RoutingContext request, Instant expiry) {
    HttpServerResponse response = request.response();
    if (response.closed() || response.ended()) {
      return;
    }
    var unused =
        identify(request)
            .onComplete(
                result -> {
                  boolean revoked =
                      result.cause() instanceof Refusal refusal
                          && isUnauthorized(refusal.problem());
                  if (revoked || !Instant.now().isBefore(expiry)) {
                    response.reset();
                  } else {
                    checkStreamLater(request, expiry);
                  }
                });
  }

  private static void refuse(RoutingContext request, Problem problem) {
    // Discard the rest of the body, so that the client gets to read the response.
    request.request().resume();
    if (BrowserRequests.isForConsole(request)) {
      BrowserRequests.refuse(request, problem);
      return;
    }
    if (isUnauthorized(problem)) {
      request.response().putHeader("WWW-Authenticate", "Bearer");
    }
    JsonResponses.send(request.response(), problem);
  }

  private static boolean isUnauthorized(Problem problem) {
    return problem.status() == HttpURLConnection.HTTP_UNAUTHORIZED;
  }
}
