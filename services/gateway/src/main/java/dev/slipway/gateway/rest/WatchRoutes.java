package dev.slipway.gateway.rest;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.access.Callers;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.read.ReadScope;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.kinds.Kinds;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;

/**
 * Serves {@code ?watch=true}. It shares its paths with the plain reads, so it is routed ahead of
 * them.
 */
@Singleton
class WatchRoutes {
  private final Vertx vertx;
  private final ResourceCache cache;
  private final ReadModel model;

  WatchRoutes(Vertx vertx, ResourceCache cache, ReadModel model) {
    this.vertx = vertx;
    this.cache = cache;
    this.model = model;
  }

  void register(@Observes Router router) {
    router.get("/api/v1/:plural").handler(this::route);
    router.get("/api/v1/namespaces/:namespace/:plural").handler(this::route);
    router.get("/api/v1/namespaces/:namespace/:plural/:name").handler(this::route);
  }

  private void route(RoutingContext request) {
    // Other routes, such as /api/v1/audit, have paths of the same shape.
    if (!request.queryParam("watch").contains("true")
        || Kinds.typed(request.pathParam("plural")).isEmpty()) {
      request.next();
      return;
    }
    try {
      ReadScope scope = scopeOf(request);
      new WatchStream(vertx, request.response(), scope, cache).open(() -> model.all(scope));
    } catch (Refusal e) {
      JsonResponses.send(request.response(), e.problem());
    }
  }

  private static ReadScope scopeOf(RoutingContext request) {
    String plural = request.pathParam("plural");
    String namespace = request.pathParam("namespace");
    String name = request.pathParam("name");
    QueryParameters.refuseUnknown(
        request.queryParams().names().stream().collect(toMap(each -> each, request::queryParam)),
        name == null
            ? List.of("watch", "labelSelector", "notReady")
            : List.of("watch", "labelSelector"));
    String selector = request.queryParams().get("labelSelector");
    boolean notReady = QueryParameters.flag("notReady", request.queryParam("notReady"));
    return namespace == null
        ? ReadScope.across(plural, Callers.of(request), selector, notReady)
        : ReadScope.of(plural, namespace, name, selector, notReady);
  }
}
