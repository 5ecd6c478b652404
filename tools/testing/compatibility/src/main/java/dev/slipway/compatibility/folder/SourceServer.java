package dev.slipway.compatibility.folder;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Serves a site's git repository and charts over HTTP. A {@code file://} URL would tie the stored
 * specs to one path.
 */
final class SourceServer {
  static final String FOLDER = "sources";

  // Stored specs name this address, so it cannot change. Other tests take ports on 127.0.0.1.
  private static final InetSocketAddress ADDRESS = new InetSocketAddress("127.83.76.1", 9418);

  private SourceServer() {}

  static HttpServer start(Path root) throws IOException {
    HttpServer server = HttpServer.create(ADDRESS, 0);
    server.createContext("/", exchange -> serve(root, exchange));
    server.start();
    return server;
  }

  private static void serve(Path root, HttpExchange exchange) throws IOException {
    try (exchange) {
      Path file = root.resolve(exchange.getRequestURI().getPath().substring(1)).normalize();
      if (file.startsWith(root) && Files.isRegularFile(file)) {
        exchange.sendResponseHeaders(200, Files.size(file));
        Files.copy(file, exchange.getResponseBody());
      } else {
        exchange.sendResponseHeaders(404, -1);
      }
    }
  }
}
