package dev.slipway.bench.reconciler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.SlipwayFolder;
import dev.slipway.bench.harness.Subprocess;
import dev.slipway.model.Json;
import dev.slipway.servers.process.ProcessFolder;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;

/** A running Slipway, and the CPU time and heap of the process that has its reconciler. */
public final class ReconcilerProcess implements AutoCloseable {
  private static final String SPLIT = "--split";
  private static final Pattern HEAP =
      Pattern.compile("jvm_memory_(used|max)_bytes\\{area=\"heap\".*} (\\S+)");

  private final SlipwayFolder folder;
  private final Thread atExit;
  private final HttpEndpoint gateway;
  private final HttpEndpoint metrics;
  private final ProcessHandle services;

  /** With {@code split}, that process runs no other service. */
  ReconcilerProcess(Vertx vertx, Path installed, boolean split, Map<String, String> environment)
      throws IOException, InterruptedException {
    this(vertx, installed, environment, split ? SPLIT : "--no-split");
  }

  /** All services in one process, with this API server as the management cluster. */
  public ReconcilerProcess(Vertx vertx, Path installed, TargetApiServer management)
      throws IOException, InterruptedException {
    this(vertx, installed, Map.of(), "--kubeconfig=" + management.kubeconfigFile());
  }

  private ReconcilerProcess(
      Vertx vertx, Path installed, Map<String, String> environment, String option)
      throws IOException, InterruptedException {
    boolean split = option.equals(SPLIT);
    folder = new SlipwayFolder(installed);
    atExit = new Thread(folder::remove, "slipway down");
    Runtime.getRuntime().addShutdownHook(atExit);
    folder.slipway(environment, "up", option);
    JsonNode env = Json.read(folder.slipway(Map.of(), "env", "-o", "json"), JsonNode.class);
    gateway =
        new HttpEndpoint(
            vertx,
            URI.create(env.path("SLIPWAY_URL").asText()),
            new HttpClientOptions(),
            Map.of("Authorization", "Bearer " + env.path("SLIPWAY_TOKEN").asText()));
    metrics =
        split
            ? new HttpEndpoint(vertx, reconcilerUrl(), new HttpClientOptions(), Map.of())
            : gateway;
    services = folder.process(split ? "reconciler" : "all-in-one").orElseThrow();
  }

  /** A folder that is deleted when Slipway is stopped. */
  Path scratch(String name) throws IOException {
    return Files.createDirectories(folder.path.resolve("bench").resolve(name));
  }

  public ProcessFolder processes() {
    return new ProcessFolder(folder.path);
  }

  public HttpEndpoint gateway() {
    return gateway;
  }

  /** The processor time of the services so far. It fails if their process has died. */
  Duration processorTime() {
    return services
        .info()
        .totalCpuDuration()
        .orElseThrow(() -> new IllegalStateException("the services have died; see " + folder.path));
  }

  boolean isAlive() {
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
    Subprocess.jcmd(services, command);
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(atExit);
    folder.remove();
  }

  private URI reconcilerUrl() throws IOException {
    return URI.create("http://127.0.0.1:" + folder.settings().getProperty("port.reconciler"));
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
}
