package dev.slipway.gateway.console;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Leads from the gateway's bare address to the console. */
@Path("/")
public class RootRoute {
  @GET
  @Operation(hidden = true)
  public Response root() {
    return Response.status(Response.Status.SEE_OTHER)
        .header("Location", BrowserRequests.HOME)
        .build();
  }
}
