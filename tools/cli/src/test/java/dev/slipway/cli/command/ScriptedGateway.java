package dev.slipway.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.cli.printer.Samples;
import dev.slipway.cli.terminal.Output;
import dev.slipway.cli.terminal.UserShell;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Page;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.event.WatchEvent;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import picocli.CommandLine;

/** A server on loopback that gives each request its scripted answers in turn; the last repeats. */
final class ScriptedGateway implements AutoCloseable {
  static final String LABS = "/namespaces/default/externalclusters";
  static final String LAB = LABS + "/lab";
  static final WatchEvent SYNCED = new WatchEvent(WatchEvent.Type.SYNCED, null);

  record Request(String line, String authorization, String body) {}

  record Ran(int exitCode, String out, String err) {}

  final List<Request> requests = new CopyOnWriteArrayList<>();
  final ByteArrayOutputStream out = new ByteArrayOutputStream();
  final Map<String, String> environment = new HashMap<>();
  String stdin = Samples.externalCluster("lab");

  private final Map<String, Deque<HttpHandler>> script = new ConcurrentHashMap<>();
  private final HttpServer server;

  ScriptedGateway() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
    environment.put("SLIPWAY_URL", "http://127.0.0.1:" + server.getAddress().getPort() + "/");
    environment.put("SLIPWAY_TOKEN", "the-token");
  }

  /** A line that ends in {@code ?*} stands for any query. */
  void on(String requestLine, HttpHandler... answers) {
    script.put(requestLine, new ArrayDeque<>(List.of(answers)));
  }

  Ran run(Supplier<? extends BaseCommand> command, String... arguments) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    out.reset();
    UserShell shell = shell(err);
    int exitCode =
        new CommandLine(command.get().in(shell))
            .setErr(new PrintWriter(err, true, UTF_8))
            .execute(arguments);
    return new Ran(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }

  UserShell shell(ByteArrayOutputStream err) {
    return new UserShell(
        environment,
        Path.of("").toAbsolutePath(),
        new ByteArrayInputStream(stdin.getBytes(UTF_8)),
        new Output(out),
        new Output(err),
        Optional::empty);
  }

  static HttpHandler json(int status, Object body) {
    return text(status, Json.text(body));
  }

  static HttpHandler text(int status, String body) {
    return exchange -> {
      byte[] bytes = body.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
      exchange.close();
    };
  }

  static HttpHandler accepted(Accepted.Effect effect, long generation, String actionId) {
    return json(
        200,
        new Accepted(
            List.of(
                new Accepted.Item(
                    "ExternalCluster", "default", "lab", "u1", generation, effect, actionId)),
            false));
  }

  static WatchEvent added(Resource resource) {
    return new WatchEvent(WatchEvent.Type.ADDED, resource);
  }

  static WatchEvent modified(Resource resource) {
    return new WatchEvent(WatchEvent.Type.MODIFIED, resource);
  }

  /** Sends the events and stays open. */
  static HttpHandler events(WatchEvent... events) {
    return exchange -> {
      exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
      exchange.sendResponseHeaders(200, 0);
      for (WatchEvent event : events) {
        exchange
            .getResponseBody()
            .write((": alive\n\ndata:" + Json.text(event) + "\n\n").getBytes(UTF_8));
      }
      exchange.getResponseBody().flush();
    };
  }

  /** Sends the events and breaks off in the middle of one more, as a killed gateway does. */
  static HttpHandler eventsThenCrash(WatchEvent... events) {
    return exchange -> {
      events(events).handle(exchange);
      exchange.getResponseBody().write("data: {\"type\":".getBytes(UTF_8));
      exchange.getResponseBody().flush();
      hangUp().handle(exchange);
    };
  }

  static HttpHandler hangUp() {
    return exchange -> {
      throw new IOException("hanging up on " + exchange.getRequestURI());
    };
  }

  private void serve(HttpExchange exchange) throws IOException {
    String line =
        exchange.getRequestMethod()
            + " "
            + exchange.getRequestURI().toString().replaceFirst("^/api/v1", "");
    requests.add(
        new Request(
            line,
            exchange.getRequestHeaders().getFirst("Authorization"),
            new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
    Deque<HttpHandler> answers =
        script.getOrDefault(line, script.get(line.replaceFirst("\\?.*", "?*")));
    if (answers == null && line.matches("GET .*/events\\?.*")) {
      json(200, new Page<>(List.of(), null)).handle(exchange);
    } else if (answers == null) {
      json(404, Problem.of(404, "Not Found", "nothing at " + line)).handle(exchange);
    } else {
      (answers.size() > 1 ? answers.remove() : answers.element()).handle(exchange);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
