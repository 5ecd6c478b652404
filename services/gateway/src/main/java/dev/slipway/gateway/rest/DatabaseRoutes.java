package dev.slipway.gateway.rest;

import dev.slipway.common.store.RestoreMark;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.access.Role;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Instant;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** The route that tells whether the database has lost commits. */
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
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "Tell whether the database has gone back in time, and when")
  public Database database() {
    Optional<Instant> noticed =
        specs.transact(catalog -> RestoreMark.in(catalog.transaction()).noticedAt());
    return new Database(noticed.isPresent(), noticed.orElse(null));
  }
}
