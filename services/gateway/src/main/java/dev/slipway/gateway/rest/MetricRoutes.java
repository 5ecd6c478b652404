package dev.slipway.gateway.rest;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.read.ResourceMetrics;
import dev.slipway.model.access.Role;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The metrics that name resources. Unlike {@code /q/metrics}, they need a token. */
@Path("/api/v1")
public class MetricRoutes {
  private final Callers callers;
  private final ResourceMetrics metrics;

  MetricRoutes(Callers callers, ResourceMetrics metrics) {
    this.callers = callers;
    this.metrics = metrics;
  }

  @GET
  @Path("metrics")
  @Produces(MediaType.TEXT_PLAIN)
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "List for Prometheus what needs attention in the caller's namespaces")
  public String resourceMetrics() {
    Caller caller = callers.current();
    return metrics.named(namespace -> caller.has(Role.VIEWER, namespace));
  }
}
