package dev.slipway.gateway.console;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.identity.Authenticator;
import dev.slipway.gateway.identity.ConsoleSessions;
import dev.slipway.model.access.Role;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Signs in and out. Sessions are in the database, so any instance can serve any request. */
@Path(BrowserRequests.HOME)
public class SignInRoutes {
  private static final String FIELD = "token=";
  private static final int MAX_FORM_BYTES = 16 * 1024;

  private final Authenticator authenticator;
  private final ConsoleSessions sessions;

  SignInRoutes(Authenticator authenticator, ConsoleSessions sessions) {
    this.sessions = sessions;
    this.authenticator = authenticator;
  }

  @GET
  @Path("sign-in")
  @Operation(hidden = true)
  public Response form() {
    return HtmlResponses.of(PageTemplates.signIn());
  }

  @POST
  @Path("sign-in")
  @Operation(hidden = true)
  public Response signIn(RoutingContext request, InputStream form) throws IOException {
    String token = tokenIn(form);
    authenticator.identify(token, Caller.Via.CONSOLE).requireSomewhere(Role.VIEWER);
    BrowserRequests.session(request).ifPresent(sessions::end);
    BrowserRequests.setSession(request, sessions.begin(token));
    return goTo(BrowserRequests.HOME);
  }

  @POST
  @Path("sign-out")
  @Operation(hidden = true)
  public Response signOut(RoutingContext request) {
    BrowserRequests.session(request).ifPresent(sessions::end);
    BrowserRequests.clearSession(request);
    return goTo(BrowserRequests.SIGN_IN);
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
