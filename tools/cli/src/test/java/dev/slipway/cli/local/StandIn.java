package dev.slipway.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;

/** Takes the place of a service or the simulator, which are not built when these tests run. */
public final class StandIn {
  static final String BROKEN = "STAND_IN_BROKEN";
  static final String TROUBLE = "STAND_IN_TROUBLE";

  private StandIn() {}

  public static void main(String[] args) throws IOException {
    if (System.getenv(BROKEN) != null) {
      System.err.println("the stand-in is broken");
      System.exit(3);
    }
    List<String> arguments = List.of(args);
    String port = System.getenv("QUARKUS_HTTP_PORT");
    if (arguments.isEmpty()) {
      // A child without a record, as helm is.
      new ProcessBuilder("sleep", "600").start();
    } else {
      port = arguments.get(arguments.indexOf("--port") + 1);
      Path cluster = Path.of(arguments.get(arguments.indexOf("--dir") + 1), "clusters", "one");
      new ProcessFolder(cluster).start("etcd", Launch.of(List.of("sleep", "600"), cluster));
    }
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
    HttpServer server = HttpServer.create(address, 0);
    server.createContext("/", StandIn::answer);
    server.start();
  }

  private static void answer(HttpExchange exchange) throws IOException {
    String trouble = System.getenv(TROUBLE);
    if (trouble == null) {
      exchange.sendResponseHeaders(200, -1);
      return;
    }
    exchange.sendResponseHeaders(503, 0);
    try (var body = exchange.getResponseBody()) {
      body.write(
          """
          {"status": "DOWN", "checks": [{"name": "slipway", "status": "DOWN", "data": {"talos": "%s"}}]}"""
              .formatted(trouble)
              .getBytes(UTF_8));
    }
  }
}
