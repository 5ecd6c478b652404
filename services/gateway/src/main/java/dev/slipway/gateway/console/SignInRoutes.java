package dev.slipway.gateway.console;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.identity.ConsoleSessions;
import dev.slipway.gateway.identity.Identities;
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

/** The way in and out. Sessions are in the database, so any instance serves any request. */
@Path(Browser.HOME)
public class SignInRoutes {
  private static final String FIELD = "token=";
  private static final int LONGEST_FORM = 16 * 1024;

  private final Identities identities;
  private final ConsoleSessions sessions;

  SignInRoutes(Identities identities, ConsoleSessions sessions) {
    this.sessions = sessions;
    this.identities = identities;
  }

  @GET
  @Path("sign-in")
  @Operation(hidden = true)
  public Response form() {
    return Html.of(Pages.signIn());
  }

  @POST
  @Path("sign-in")
  @Operation(hidden = true)
  public Response signIn(RoutingContext request, InputStream form) throws IOException {
    String token = tokenIn(form);
    identities.identify(token, Caller.Via.CONSOLE).requireSomewhere(Role.VIEWER);
    Browser.session(request).ifPresent(sessions::end);
    Browser.keep(request, sessions.begin(token));
    return goTo(Browser.HOME);
  }

  @POST
  @Path("sign-out")
  @Operation(hidden = true)
  public Response signOut(RoutingContext request) {
    Browser.session(request).ifPresent(sessions::end);
    Browser.forget(request);
    return goTo(Browser.SIGN_IN);
  }

  /** Anyone may post here, so no more is read than a token can take. */
  private static String tokenIn(InputStream form) throws IOException {
    String text = new String(form.readNBytes(LONGEST_FORM), StandardCharsets.UTF_8);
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
