package dev.slipway.gateway.console;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.console.view.SignInView;
import dev.slipway.gateway.identity.Authenticator;
import dev.slipway.gateway.identity.OidcUser;
import dev.slipway.gateway.identity.SignInAttempt;
import dev.slipway.gateway.identity.UserSessions;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Excerpts;
import dev.slipway.model.access.Role;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Signs in and out. Sessions are in the database, so any instance can serve any request. */
@Path(BrowserRequests.HOME)
public class SignInRoutes {
  private static final String FIELD = "token=";
  private static final int MAX_FORM_BYTES = 16 * 1024;

  private final Authenticator authenticator;
  private final UserSessions sessions;
  private final SignInLinks links;

  SignInRoutes(Authenticator authenticator, UserSessions sessions, SignInLinks links) {
    this.authenticator = authenticator;
    this.sessions = sessions;
    this.links = links;
  }

  @GET
  @Path("sign-in")
  @Operation(hidden = true)
  public Response form(@RestQuery @Nullable String next) {
    return page(ReturnPath.of(next), null);
  }

  @POST
  @Path("sign-in")
  @Operation(hidden = true)
  public Response signIn(RoutingContext request, @RestQuery @Nullable String next, InputStream form)
      throws IOException {
    String token = tokenIn(form);
    Caller caller = authenticator.identify(token, Caller.Via.CONSOLE);
    caller.requireSomewhere(Role.VIEWER);
    replaceSession(
        request,
        sessions.begin(caller.name(), token, caller.expiresAt()),
        BrowserRequests.postsOverTls(request));
    return goTo(ReturnPath.of(next).value());
  }

  @GET
  @Path("oidc/start")
  @Operation(hidden = true)
  public Response toIssuer(RoutingContext request, @RestQuery @Nullable String next) {
    SignInCookie pending = new SignInCookie(SignInAttempt.random(), ReturnPath.of(next));
    try {
      URI issuer = links.flow().start(pending.attempt(), links.callback());
      pending.set(request, usesTls());
      return redirect(issuer.toString());
    } catch (Refusal refusal) {
      return failed(pending.next(), refusal);
    }
  }

  @GET
  @Path("oidc/callback")
  @Operation(hidden = true)
  public Response fromIssuer(
      RoutingContext request,
      @RestQuery @Nullable String state,
      @RestQuery @Nullable String code,
      @RestQuery @Nullable String error) {
    SignInCookie pending = SignInCookie.of(request, state).orElse(null);
    if (pending == null) {
      return failed(
          ReturnPath.of(null),
          Refusal.badRequest("it took too long, is over already, or began in another browser"));
    }
    try {
      pending.clear(request, usesTls());
      if (code == null || code.isBlank()) {
        throw Refusal.forbidden(
            "the issuer answers with " + Excerpts.text(requireNonNullElse(error, "no code"), 80));
      }
      OidcUser user = links.flow().finish(pending.attempt(), links.callback(), code);
      replaceSession(request, sessions.begin(user), usesTls());
      return redirect(pending.next().value());
    } catch (Refusal refusal) {
      return failed(pending.next(), refusal);
    }
  }

  @POST
  @Path("sign-out")
  @Operation(hidden = true)
  public Response signOut(RoutingContext request) {
    endSession(request);
    BrowserRequests.clearSession(request);
    return goTo(BrowserRequests.SIGN_IN);
  }

  private void replaceSession(RoutingContext request, String value, boolean secure) {
    endSession(request);
    BrowserRequests.setSession(request, value, secure);
  }

  private void endSession(RoutingContext request) {
    BrowserRequests.session(request).ifPresent(old -> sessions.signOut(old, Caller.Via.CONSOLE));
  }

  private boolean usesTls() {
    return links.callback().getScheme().equals("https");
  }

  private Response failed(ReturnPath next, Refusal refusal) {
    return Response.fromResponse(page(next, refusal.problem().detail()))
        .status(refusal.problem().status())
        .build();
  }

  private Response page(ReturnPath next, @Nullable String failure) {
    SignInView.IssuerLink issuer =
        links.isSetUp()
            ? new SignInView.IssuerLink(links.flow().issuerName(), links.start(next).toString())
            : null;
    return HtmlResponses.of(
        PageTemplates.signIn(
            new SignInView(
                next.through(BrowserRequests.SIGN_IN),
                issuer,
                links.hasIssuer() && !links.isSetUp(),
                failure)));
  }

  private static Response redirect(String url) {
    return Response.status(Response.Status.SEE_OTHER)
        .header("Location", url)
        .header("Cache-Control", "no-store")
        .build();
  }

  /** Reads a limited number of bytes, since this route needs no token. */
  private static String tokenIn(InputStream form) throws IOException {
    String text = new String(form.readNBytes(MAX_FORM_BYTES), StandardCharsets.UTF_8);
    try {
      return text.startsWith(FIELD)
          ? URLDecoder.decode(text.substring(FIELD.length()), StandardCharsets.UTF_8).strip()
          : "";
    } catch (IllegalArgumentException badlyEncoded) {
      return "";
    }
  }

  private static Response goTo(String page) {
    return Response.noContent().header("HX-Redirect", page).build();
  }
}
