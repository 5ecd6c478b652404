package dev.slipway.bench.light;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * As much of the Kubernetes API as Slipway needs for Nodes, PersistentVolumes, ConfigMaps and
 * Services: discovery, get, list, watch, server-side apply and delete. It validates nothing, and
 * every Namespace exists.
 */
final class LightKubeApi {
  private static final Map<String, String> KINDS =
      Map.of(
          "nodes",
          "Node",
          "persistentvolumes",
          "PersistentVolume",
          "configmaps",
          "ConfigMap",
          "services",
          "Service");
  private static final Pattern COLLECTION = Pattern.compile("/api/v1/(\\w+)");
  private static final Pattern NAMESPACE = Pattern.compile("/api/v1/namespaces/[^/]+");
  private static final Pattern OBJECT =
      Pattern.compile("/api/v1(?:/namespaces/([^/]+))?/(\\w+)/([^/]+)");

  private final Vertx vertx;
  private final Consumer<JsonNode> written;
  private final Map<String, ObjectStore> stores =
      KINDS.keySet().stream().collect(toMap(plural -> plural, plural -> new ObjectStore()));

  LightKubeApi(Vertx vertx, Consumer<JsonNode> written) {
    this.vertx = vertx;
    this.written = written;
  }

  ObjectStore store(String plural) {
    return requireNonNull(stores.get(plural));
  }

  void handle(HttpServerRequest request) {
    String path = request.path();
    Matcher collection = COLLECTION.matcher(path);
    Matcher object = OBJECT.matcher(path);
    if (collection.matches() && stores.containsKey(collection.group(1))) {
      read(request, collection.group(1));
    } else if (object.matches() && stores.containsKey(object.group(2))) {
      ObjectStore store = store(object.group(2));
      if (request.method().equals(HttpMethod.PATCH)) {
        request
            .body()
            .onSuccess(body -> apply(request, store, Json.read(body.getBytes(), ObjectNode.class)));
      } else if (request.method().equals(HttpMethod.DELETE)) {
        answer(request, store.remove(requireNonNullElse(object.group(1), ""), object.group(3)));
      } else {
        answer(request, store.find(requireNonNullElse(object.group(1), ""), object.group(3)));
      }
    } else {
      answer(request, fixed(path));
    }
  }

  private static Optional<ObjectNode> fixed(String path) {
    return switch (path) {
      case "/readyz",
          "/apis",
          "/api/v1/namespaces/shop/secrets",
          "/api/v1/namespaces/shop/persistentvolumeclaims" ->
          Optional.of(Json.object());
      case "/api" -> Optional.of(Json.object().set("versions", Json.tree(List.of("v1"))));
      case "/version" -> Optional.of(Json.object().put("gitVersion", LightSite.KUBERNETES));
      case "/api/v1" -> Optional.of(discovery());
      default -> Optional.of(Json.object()).filter(unused -> NAMESPACE.matcher(path).matches());
    };
  }

  private static ObjectNode discovery() {
    ObjectNode answer = Json.object();
    KINDS.forEach(
        (plural, kind) ->
            answer
                .withArrayProperty("resources")
                .addObject()
                .put("name", plural)
                .put("kind", kind)
                .put("namespaced", List.of("ConfigMap", "Service").contains(kind))
                .putArray("verbs")
                .add("get")
                .add("list")
                .add("watch")
                .add("patch"));
    return answer;
  }

  private void read(HttpServerRequest request, String plural) {
    ObjectStore store = store(plural);
    if (!request.getParam("watch", "false").equals("true")) {
      answer(request, Optional.of(store.list(requireNonNull(KINDS.get(plural)))));
      return;
    }
    long since = Long.parseLong(request.getParam("resourceVersion", "0"));
    if (request.headers().contains("Upgrade")) {
      request
          .toWebSocket()
          .onSuccess(
              socket -> {
                Runnable stop = store.watch(since, socket::writeTextMessage);
                socket.exceptionHandler(lost -> {}).closeHandler(closed -> stop.run());
              });
      return;
    }
    HttpServerResponse response = request.response().setChunked(true);
    response.write("");
    Runnable stop = store.watch(since, response::write);
    long timer =
        vertx.setTimer(
            1000 * Long.parseLong(request.getParam("timeoutSeconds", "3600")),
            due -> {
              stop.run();
              response.end();
            });
    response.closeHandler(
        closed -> {
          stop.run();
          vertx.cancelTimer(timer);
        });
  }

  private void apply(HttpServerRequest request, ObjectStore store, ObjectNode object) {

    ObjectNode fields = fieldsOf(object);
    object
        .withObjectProperty("metadata")
        .putArray("managedFields")
        .addObject()
        .put("manager", request.getParam("fieldManager"))
        .put("operation", "Apply")
        .set("fieldsV1", fields);
    if (request.params().contains("dryRun")) {
      ObjectNode metadata = object.withObjectProperty("metadata");
      store
          .find(metadata.path("namespace").asText(), metadata.path("name").asText())
          .ifPresent(live -> metadata.set("uid", live.at("/metadata/uid")));
      send(request, 200, object);
    } else {
      written.accept(object);
      send(request, store.put(object) ? 201 : 200, object);
    }
  }

  private static ObjectNode fieldsOf(JsonNode value) {
    ObjectNode fields = Json.object();
    value.forEachEntry((name, part) -> fields.set("f:" + name, fieldsOf(part)));
    return fields;
  }

  private static void answer(HttpServerRequest request, Optional<ObjectNode> found) {
    send(
        request,
        found.isPresent() ? 200 : 404,
        found.orElseGet(
            () ->
                Json.object()
                    .put("apiVersion", "v1")
                    .put("kind", "Status")
                    .put("reason", "NotFound")
                    .put("code", 404)));
  }

  private static void send(HttpServerRequest request, int status, JsonNode body) {
    request
        .response()
        .setStatusCode(status)
        .putHeader("Content-Type", "application/json")
        .end(Json.text(body));
  }
}
