package dev.slipway.gateway.rest;

import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.gateway.events.EventLog;
import dev.slipway.gateway.read.Namespaces;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.access.Role;
import dev.slipway.model.admission.Page;
import dev.slipway.model.event.ResourceEvent;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The routes that list events. */
@Path("/api/v1")
public class EventRoutes {
  /** The query parameters that choose events. */
  public static class EventQuery {
    @Parameter(description = "Only events of this kind of resource.")
    @RestQuery
    @Nullable String kind;

    @Parameter(description = "Only events of resources of this name.")
    @RestQuery
    @Nullable String name;

    @Parameter(description = "Only events of a higher sequence. Poll with it to follow events.")
    @RestQuery
    @Nullable String after;
  }

  private final SpecStore specs;
  private final Callers callers;

  EventRoutes(SpecStore specs, Callers callers) {
    this.specs = specs;
    this.callers = callers;
  }

  @GET
  @Path("namespaces/{namespace}/events")
  @RequiresRole(Role.VIEWER)
  @Operation(
      summary = "List a namespace's changes of readiness, holds, verdicts and heals, newest first")
  public Page<ResourceEvent> events(
      String namespace, @BeanParam EventQuery query, @BeanParam PageQuery page) {
    return read(Namespaces.only(ResourceNames.namespace(namespace)), query, page);
  }

  @GET
  @Path("events")
  @RequiresRole(Role.VIEWER)
  @Operation(summary = "List the events of every namespace that the caller may read, newest first")
  public Page<ResourceEvent> eventsAll(@BeanParam EventQuery query, @BeanParam PageQuery page) {
    return read(Namespaces.readableBy(callers.current()), query, page);
  }

  private Page<ResourceEvent> read(Namespaces namespaces, EventQuery query, PageQuery page) {
    EventLog.Filter filter =
        new EventLog.Filter(
            namespaces,
            query.kind == null ? null : ResourceNames.kind(query.kind).name(),
            query.name == null ? null : ResourceNames.name(query.name),
            QueryParameters.number("after", query.after, 0, Long.MAX_VALUE));
    long before = page.belowSequence();
    int size = page.size(100, 1000);
    return specs.transact(catalog -> EventLog.page(catalog.transaction(), filter, before, size));
  }
}
