package dev.slipway.gateway.rest;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.gateway.read.Scope;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/**
 * Serves {@code ?watch=true}. It shares its paths with the plain reads, so it is routed ahead of
 * them.
 */
@Singleton
class Watches {
  private final Vertx vertx;
  private final ResourceCache tables;
  private final ReadModel model;

  Watches(Vertx vertx, ResourceCache tables, ReadModel model) {
    this.vertx = vertx;
    this.tables = tables;
    this.model = model;
  }

  /** For the plain reads, which get every value of {@code watch} but true. */
  static void refuseMalformed(Query query) {
    if (query.flag("watch")) {
      throw Refusal.badRequest("watch: goes only with GET");
    }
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
      Query query =
          new Query(
              request.queryParams().names().stream()
                  .collect(toMap(name -> name, request::queryParam)),
              "watch",
              "labelSelector");
      Scope scope =
          Scope.of(
              request.pathParam("plural"),
              request.pathParam("namespace"),
              request.pathParam("name"),
              query.text("labelSelector").orElse(null));
      new EventStream(vertx, request.response(), scope, tables).open(() -> model.all(scope));
    } catch (Refusal e) {
      Answers.send(request.response(), e.problem());
    }
  }
}
