package dev.slipway.gateway.rest;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.read.ReadScope;
import dev.slipway.gateway.request.Refusal;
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
    router.get("/api/v1/namespaces/:namespace/:plural").handler(this::route);
    router.get("/api/v1/namespaces/:namespace/:plural/:name").handler(this::route);
  }

  private void route(RoutingContext request) {
    if (!request.queryParam("watch").contains("true")) {
      request.next();
      return;
    }
    try {
      QueryParameters.refuseUnknown(
          request.queryParams().names().stream().collect(toMap(name -> name, request::queryParam)),
          List.of("watch", "labelSelector"));
      ReadScope scope =
          ReadScope.of(
              request.pathParam("plural"),
              request.pathParam("namespace"),
              request.pathParam("name"),
              request.queryParams().get("labelSelector"));
      new WatchStream(vertx, request.response(), scope, cache).open(() -> model.all(scope));
    } catch (Refusal e) {
      JsonResponses.send(request.response(), e.problem());
    }
  }
}
