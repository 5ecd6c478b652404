package dev.slipway.gateway.rest;

import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.diff.ObjectReports;
import dev.slipway.gateway.request.ResourcePath;
import dev.slipway.model.access.Role;
import dev.slipway.model.preview.ObjectReport;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The route that looks into an Application's cluster. */
@Path("/api/v1")
public class ObjectRoutes {
  private final ObjectReports reports;

  ObjectRoutes(ObjectReports reports) {
    this.reports = reports;
  }

  @GET
  @Path(ResourcePath.TEMPLATE + "/objects")
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "List an Application's objects with their health, Pods and events")
  public ObjectReport objects(@BeanParam ResourcePath path) {
    return reports.of(path.key());
  }
}
