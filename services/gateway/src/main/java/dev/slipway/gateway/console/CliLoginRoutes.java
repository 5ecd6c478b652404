package dev.slipway.gateway.console;

import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.identity.UserSessions;
import dev.slipway.model.access.Role;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The browser's part of {@code slipway login}: a confirmation, and then the code. */
@Path(BrowserRequests.HOME)
public class CliLoginRoutes {
  private final UserSessions sessions;
  private final SignInLinks links;
  private final Callers callers;

  CliLoginRoutes(UserSessions sessions, SignInLinks links, Callers callers) {
    this.sessions = sessions;
    this.links = links;
    this.callers = callers;
  }

  @GET
  @Path("cli-login")
  @RequiresRole(Role.VIEWER)
  @Operation(hidden = true)
  public Response askAboutLogin(@RestQuery @Nullable String challenge) {
    return HtmlResponses.of(
        PageTemplates.cliLogin(
            callers.current().name(),
            links.publicUrl().toString(),
            SignInLinks.cliLogin(challenge)));
  }

  @POST
  @Path("cli-login")
  @RequiresRole(Role.VIEWER)
  @Operation(hidden = true)
  public Response confirmLogin(RoutingContext request, @RestQuery @Nullable String challenge) {
    String code =
        sessions.offerToCli(
            BrowserRequests.session(request).orElseThrow(),
            SignInLinks.checkedChallenge(challenge));
    return HtmlResponses.of(PageTemplates.cliCode(code, UserSessions.CODE_LIFETIME.toMinutes()));
  }
}
