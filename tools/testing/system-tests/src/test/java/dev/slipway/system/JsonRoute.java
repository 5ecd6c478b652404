package dev.slipway.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;

/** An HTTP route that takes JSON and answers with JSON. */
interface JsonRoute {
  /** Null is a 404. */
  JsonNode answer(String method, String path, JsonNode body);

  static void add(HttpServer http, String prefix, JsonRoute route) {
    http.createContext(
        prefix,
        exchange -> {
          try (exchange) {
            JsonNode answer =
                route.answer(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().getPath(),
                    Json.mapper().readTree(exchange.getRequestBody()));
            byte[] body = Json.bytes(answer == null ? Json.object() : answer);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(answer == null ? 404 : 200, body.length);
            exchange.getResponseBody().write(body);
          } catch (RuntimeException e) {
            // The server would drop the connection and say nothing.
            System.err.println(prefix + ": " + e);
          }
        });
  }

  static JsonNode yaml(String text) {
    return Documents.read(text).get(0).content();
  }
}
