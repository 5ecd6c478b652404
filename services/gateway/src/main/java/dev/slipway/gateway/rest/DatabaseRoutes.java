package dev.slipway.gateway.rest;

import dev.slipway.common.store.RestoreMark;
import dev.slipway.gateway.access.Needs;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.access.Role;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.time.Instant;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** The route that tells whether the database has gone back. */
@Path("/api/v1")
public class DatabaseRoutes {
  /** Whether the last restore was one that nobody asked for, such as a failover. */
  public record Database(boolean wentBack, @Nullable Instant noticedAt) {}

  private final SpecStore specs;

  DatabaseRoutes(SpecStore specs) {
    this.specs = specs;
  }

  @GET
  @Path("database")
  @Needs(Role.VIEWER)
  @Operation(summary = "Tell whether the database has gone back in time, and when")
  public Response database(UriInfo request) {
    Query.of(request);
    Optional<Instant> noticed =
        specs.transact(catalog -> RestoreMark.in(catalog.transaction()).noticedAt());
    return Answers.json(new Database(noticed.isPresent(), noticed.orElse(null)));
  }
}
