package dev.slipway.bench.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Serves the repositories in a folder with {@code git http-backend}, and counts the fetches. */
public final class CountingGitServer implements AutoCloseable {
  private static final int BACKLOG = 1024;
  private static final String END_OF_HEADERS = "\r\n\r\n";
  private static final Map<String, String> VARIABLES_OF_HEADERS =
      Map.of(
          "Content-Type", "CONTENT_TYPE",
          "Content-Encoding", "HTTP_CONTENT_ENCODING",
          "Git-Protocol", "GIT_PROTOCOL");

  private final AtomicInteger fetches = new AtomicInteger();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Path root;
  private final HttpServer server;

  public CountingGitServer(Path root) throws IOException {
    this.root = root;
    // Headers and body are written apart, and Nagle's algorithm would add 40 ms to each answer.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), BACKLOG);
    server.createContext("/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  public GitFolder newRepository(String name) throws IOException, InterruptedException {
    return GitFolder.init(root.resolve(name));
  }

  public String url(GitFolder repository) {
    return "http://127.0.0.1:%d/%s"
        .formatted(server.getAddress().getPort(), root.relativize(repository.path()));
  }

  /** The packs that were sent so far, in version 2 of git's protocol, which Slipway speaks. */
  public int fetches() {
    return fetches.get();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String output = runBackend(exchange);
      int body = output.indexOf(END_OF_HEADERS) + END_OF_HEADERS.length();
      if (output.contains("packfile\n")) {
        fetches.incrementAndGet();
      }
      Headers headers = exchange.getResponseHeaders();
      for (String line : output.substring(0, body).strip().lines().toList()) {
        String[] header = line.split(": ", 2);
        headers.add(header[0], header[1]);
      }
      String status = requireNonNullElse(headers.getFirst("Status"), "200");
      exchange.sendResponseHeaders(
          Integer.parseInt(status.substring(0, 3)), output.length() - body);
      exchange.getResponseBody().write(output.substring(body).getBytes(ISO_8859_1));
    }
  }

  /** Runs git as a CGI program. Each character of the result is one byte. */
  private String runBackend(HttpExchange exchange) throws IOException {
    byte[] request = exchange.getRequestBody().readAllBytes();
    ProcessBuilder git =
        new ProcessBuilder("git", "http-backend").redirectError(ProcessBuilder.Redirect.DISCARD);
    Map<String, String> variables = git.environment();
    variables.put("GIT_PROJECT_ROOT", root.toString());
    variables.put("GIT_HTTP_EXPORT_ALL", "1");
    variables.put("REQUEST_METHOD", exchange.getRequestMethod());
    variables.put("PATH_INFO", exchange.getRequestURI().getPath());
    variables.put("QUERY_STRING", requireNonNullElse(exchange.getRequestURI().getRawQuery(), ""));
    variables.put("CONTENT_LENGTH", Integer.toString(request.length));
    VARIABLES_OF_HEADERS.forEach(
        (header, variable) ->
            variables.put(
                variable, requireNonNullElse(exchange.getRequestHeaders().getFirst(header), "")));
    Process process = git.start();
    try (OutputStream input = process.getOutputStream()) {
      input.write(request);
    }
    return new String(process.getInputStream().readAllBytes(), ISO_8859_1);
  }
}
