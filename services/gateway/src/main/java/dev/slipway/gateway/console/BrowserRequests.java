package dev.slipway.gateway.console;

import dev.slipway.model.admission.Problem;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.core.Response;
import java.net.HttpURLConnection;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Authentication for browsers. The session is in a cookie that scripts cannot read and that the API
 * does not accept, and a refusal is sent as a page.
 */
public final class BrowserRequests {
  static final String HOME = "/console";
  static final String SIGN_IN = HOME + "/sign-in";

  private static final String COOKIE = "slipway";
  private static final Pattern CONSOLE = Pattern.compile("/|/console(/.*)?");
  private static final Pattern OPEN =
      Pattern.compile("/|/console/(sign-(in|out)|oidc/(start|callback)|assets/[^/]+)");

  private BrowserRequests() {}

  public static boolean isForConsole(RoutingContext request) {
    return CONSOLE.matcher(request.normalizedPath()).matches();
  }

  public static boolean needsNoToken(RoutingContext request) {
    return OPEN.matcher(request.normalizedPath()).matches();
  }

  /**
   * Whether this write may be a cross-site request forgery. The console's pages always add a
   * header, which another site cannot do.
   */
  public static boolean mayBeForged(RoutingContext request) {
    HttpMethod method = request.request().method();
    return !method.equals(HttpMethod.GET)
        && !method.equals(HttpMethod.HEAD)
        && !isFromHtmx(request);
  }

  public static Optional<String> session(RoutingContext request) {
    return Optional.ofNullable(request.request().getCookie(COOKIE)).map(Cookie::getValue);
  }

  /** Redirects to the sign-in page on a 401, and shows any other problem. */
  public static Response refusal(RoutingContext request, Problem problem) {
    Response.ResponseBuilder response =
        Response.fromResponse(
                isFromHtmx(request)
                    ? HtmlResponses.text(problem.title() + ": " + problem.detail())
                    : HtmlResponses.of(PageTemplates.problem(problem)))
            .status(problem.status());
    if (problem.status() == HttpURLConnection.HTTP_UNAUTHORIZED
        && !request.normalizedPath().equals(SIGN_IN)) {
      String signIn = pageOf(request).through(SIGN_IN);
      if (isFromHtmx(request)) {
        response.header("HX-Redirect", signIn);
      } else {
        response.status(Response.Status.SEE_OTHER).header("Location", signIn);
      }
    }
    return response.build();
  }

  /** Sends the {@link #refusal} of a request that has reached no route. */
  public static void refuse(RoutingContext request, Problem problem) {
    Response refusal = refusal(request, problem);
    HttpServerResponse response = request.response().setStatusCode(refusal.getStatus());
    refusal.getStringHeaders().forEach(response::putHeader);
    var unused = response.end(refusal.getEntity().toString());
  }

  static void setSession(RoutingContext request, String value, boolean secure) {
    request.response().addCookie(cookie(COOKIE, value, secure));
  }

  static void clearSession(RoutingContext request) {
    request.response().addCookie(cookie(COOKIE, "", postsOverTls(request)).setMaxAge(0));
  }

  /** Behind a proxy that terminates TLS, only the Origin header shows that the browser uses it. */
  static boolean postsOverTls(RoutingContext request) {
    String origin = request.request().getHeader("Origin");
    return origin != null && origin.startsWith("https:");
  }

  /** Lax, since a Strict cookie would not come with a link from a chat or from the issuer. */
  static Cookie cookie(String name, String value, boolean secure) {
    return Cookie.cookie(name, value)
        .setPath(HOME)
        .setHttpOnly(true)
        .setSameSite(CookieSameSite.LAX)
        .setSecure(secure);
  }

  /** The page in the address bar, which for a refresh or a button is not the one requested. */
  private static ReturnPath pageOf(RoutingContext request) {
    String url =
        isFromHtmx(request)
            ? request.request().getHeader("HX-Current-URL")
            : request.request().uri();
    return ReturnPath.of(url == null ? null : url.replaceAll("^https?://[^/]*|#.*", ""));
  }

  private static boolean isFromHtmx(RoutingContext request) {
    return request.request().headers().contains("HX-Request");
  }
}
