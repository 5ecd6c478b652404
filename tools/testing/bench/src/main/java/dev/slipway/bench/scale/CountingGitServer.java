package dev.slipway.bench.scale;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.bench.harness.Subprocess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPInputStream;

/** Serves one repository over git's HTTP protocol, and counts the fetches. */
final class CountingGitServer implements AutoCloseable {
  final AtomicInteger fetches = new AtomicInteger();
  private final Path repository;
  private final HttpServer server;

  CountingGitServer(Path repository) throws IOException, InterruptedException {
    this.repository = repository;
    Subprocess.run("git", "init", "--quiet", repository.toString());
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/shop.git";
  }

  void commitAll() throws IOException, InterruptedException {
    String folder = repository.toString();
    Subprocess.run("git", "-C", folder, "add", "--all");
    Subprocess.run(
        "git",
        "-C",
        folder,
        "-c",
        "user.name=Bench",
        "-c",
        "user.email=bench@example.com",
        "commit",
        "--quiet",
        "--no-gpg-sign",
        "--message=Change");
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    boolean listing = exchange.getRequestMethod().equals("GET");
    ProcessBuilder git =
        new ProcessBuilder(
            "git",
            "upload-pack",
            "--stateless-rpc",
            listing ? "--advertise-refs" : "--no-strict",
            repository.toString());
    git.environment().put("GIT_PROTOCOL", "version=2");
    InputStream body = exchange.getRequestBody();
    byte[] request =
        (exchange.getRequestHeaders().containsKey("Content-Encoding")
                ? new GZIPInputStream(body)
                : body)
            .readAllBytes();
    Process process = git.start();
    try (exchange) {
      try (OutputStream input = process.getOutputStream()) {
        input.write(request);
      }
      byte[] response = process.getInputStream().readAllBytes();
      if (new String(response, ISO_8859_1).contains("packfile\n")) {
        fetches.incrementAndGet();
      }
      exchange
          .getResponseHeaders()
          .set(
              "Content-Type",
              "application/x-git-upload-pack-" + (listing ? "advertisement" : "result"));
      exchange.sendResponseHeaders(200, response.length);
      exchange.getResponseBody().write(response);
    }
  }
}
