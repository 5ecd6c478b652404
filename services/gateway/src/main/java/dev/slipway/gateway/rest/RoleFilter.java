package dev.slipway.gateway.rest;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.access.RequiresRole;
import dev.slipway.model.access.Grant;
import dev.slipway.model.access.Role;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.UriInfo;
import java.lang.reflect.Method;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Checks that the caller has the role that the route's {@link RequiresRole} names. */
class RoleFilter {
  static final int PRIORITY = Priorities.AUTHORIZATION;

  @ServerRequestFilter(priority = PRIORITY)
  void check(RoutingContext request, ResourceInfo route, UriInfo uri) {
    if (AuthenticationFilter.isOpen(request)) {
      return;
    }
    Caller caller = Callers.of(request);
    Method method = route.getResourceMethod();
    RequiresRole needs = method == null ? null : method.getAnnotation(RequiresRole.class);
    String namespace = uri.getPathParameters().getFirst("namespace");
    if (needs == null) {
      caller.require(Role.ADMIN, Grant.EVERYWHERE);
    } else if (namespace == null) {
      caller.requireSomewhere(needs.value());
    } else {
      caller.require(needs.value(), namespace);
    }
  }
}
