package dev.slipway.bench.reconciler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.Commands;
import dev.slipway.bench.Endpoint;
import dev.slipway.model.Json;
import dev.slipway.servers.PrivateFiles;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** A folder of {@code slipway up}, and the process that runs its reconciler. */
final class Product implements AutoCloseable {
  private static final Pattern HEAP =
      Pattern.compile("jvm_memory_(used|max)_bytes\\{area=\"heap\".*} (\\S+)");

  private final Path folder = Files.createTempDirectory("slipway-bench-");
  private final String slipway;
  private final Thread atExit = new Thread(this::stop, "slipway down");
  private final Endpoint gateway;
  private final Endpoint metrics;
  private final ProcessHandle services;

  /** With {@code split}, that process runs no other service. */
  Product(Vertx vertx, Path installed, boolean split, Map<String, String> environment)
      throws IOException, InterruptedException {
    slipway = installed.resolve("bin/slipway").toString();
    Runtime.getRuntime().addShutdownHook(atExit);
    Commands.run(
        environment, slipway, "up", split ? "--split" : "--no-split", "--dir", folder.toString());
    JsonNode env =
        Json.read(
            Commands.run(slipway, "env", "--dir", folder.toString(), "-o", "json"), JsonNode.class);
    gateway =
        new Endpoint(
            vertx,
            URI.create(env.path("SLIPWAY_URL").asText()),
            new HttpClientOptions(),
            Map.of("Authorization", "Bearer " + env.path("SLIPWAY_TOKEN").asText()));
    metrics =
        split ? new Endpoint(vertx, reconcilerUrl(), new HttpClientOptions(), Map.of()) : gateway;
    String process = split ? "reconciler" : "all-in-one";
    String pid = Files.readAllLines(folder.resolve("run/" + process + ".pid")).get(0).strip();
    services = ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
  }

  /** For files that go when the product does. */
  Path scratch(String name) throws IOException {
    return Files.createDirectories(folder.resolve("bench").resolve(name));
  }

  Endpoint gateway() {
    return gateway;
  }

  /** The processor time of the services so far. It fails if their process has died. */
  Duration processorTime() {
    return services
        .info()
        .totalCpuDuration()
        .orElseThrow(() -> new IllegalStateException("the services have died; see " + folder));
  }

  boolean lives() {
    return services.isAlive();
  }

  /** The heap that is in use after a full collection, in MiB. */
  long liveHeap() throws IOException, InterruptedException {
    jcmd("GC.run");
    return heap("used");
  }

  long heapLimit() {
    return heap("max");
  }

  void jcmd(String command) throws IOException, InterruptedException {
    Commands.run(
        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
        Long.toString(services.pid()),
        command);
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(atExit);
    stop();
  }

  private URI reconcilerUrl() throws IOException {
    Properties settings = new Properties();
    settings.load(new StringReader(Files.readString(folder.resolve("settings.properties"))));
    return URI.create("http://127.0.0.1:" + settings.getProperty("port.reconciler"));
  }

  private long heap(String which) {
    double bytes =
        metrics
            .get("/q/metrics")
            .lines()
            .map(HEAP::matcher)
            .filter(line -> line.matches() && line.group(1).equals(which))
            .mapToDouble(line -> Math.max(0, Double.parseDouble(line.group(2))))
            .sum();
    if (bytes == 0) {
      throw new IllegalStateException("the services' metrics do not tell of their heap");
    }
    return Math.round(bytes / (1 << 20));
  }

  private void stop() {
    try {
      Commands.run(slipway, "down", "--dir", folder.toString());
      PrivateFiles.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
