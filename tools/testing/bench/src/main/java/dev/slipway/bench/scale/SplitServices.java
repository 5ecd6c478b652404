package dev.slipway.bench.scale;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.CpuTime;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.SlipwayFolder;
import dev.slipway.bench.harness.Subprocess;
import dev.slipway.model.Json;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.servers.process.ProcessFolder;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Runs {@code slipway up --split}, with each service limited to its target heap. */
final class SplitServices implements AutoCloseable {
  static final int HEAP_MEBIBYTES = 512;
  static final List<String> SERVICES =
      List.of("gateway", "inventory", "talos", "pools", "addons", "reconciler", "promotion");

  private static final Pattern LIVE_BYTES = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");

  private final SlipwayFolder folder;
  private final Vertx vertx;
  private final Map<String, String> variables;
  private final Thread atExit = new Thread(this::stop, "slipway down");
  private final Properties settings = new Properties();
  private final Map<String, ProcessHandle> processes = new ConcurrentHashMap<>();
  private final Map<String, HttpEndpoint> endpoints = new HashMap<>();
  private final Set<String> frozen = ConcurrentHashMap.newKeySet();

  SplitServices(Vertx vertx, Path installed, Map<String, String> variables) throws IOException {
    this.vertx = vertx;
    this.folder = new SlipwayFolder(installed);
    // As on a machine of more than two cores. The caller's own options come later, and win.
    String javaOptions =
        variables.getOrDefault("SLIPWAY_JAVA_OPTIONS", "-XX:TieredStopAtLevel=4")
            + " "
            + requireNonNullElse(System.getenv("SLIPWAY_JAVA_OPTIONS"), "")
            + " -Xmx"
            + HEAP_MEBIBYTES
            + "m";
    this.variables = new HashMap<>(variables);
    this.variables.put("SLIPWAY_JAVA_OPTIONS", javaOptions);
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  /** Starts this many instances of each service, and waits for them. Running ones are kept. */
  void up(int instances) throws IOException, InterruptedException {
    folder.slipway(variables, "up", "--split", "--instances", Integer.toString(instances));
    settings.putAll(folder.settings());
    for (String name : new ProcessFolder(folder.path).names()) {
      if (!name.equals("supervisor")) {
        folder.process(name).ifPresent(process -> processes.put(name, process));
      }
    }
  }

  String slipway(String... arguments) throws IOException, InterruptedException {
    return folder.slipway(Map.of(), arguments);
  }

  String address(String process) {
    return "127.0.0.1:" + settings.getProperty("port." + process);
  }

  /** The settings of a client that may do everything. The Kafka of 0.1.0 wants no login. */
  Map<String, Object> kafka() {
    return Files.exists(KafkaUser.SERVICES.fileIn(folder.path))
        ? KafkaUser.SERVICES.clientSettingsIn(folder.path)
        : Map.of("bootstrap.servers", address("kafka"));
  }

  String databasePassword() {
    return settings.getProperty("database.password");
  }

  /** The gateway, as the root token, and signed in to the console. */
  HttpEndpoint gateway() throws IOException, InterruptedException {
    JsonNode env = Json.read(slipway("env", "-o", "json"), JsonNode.class);
    URI url = URI.create(env.path("SLIPWAY_URL").asText());
    String token = env.path("SLIPWAY_TOKEN").asText();
    return new HttpEndpoint(
        vertx,
        url,
        new HttpClientOptions(),
        Map.of("Authorization", "Bearer " + token, "Cookie", signIn(url, token)));
  }

  Path managementKubeconfig() {
    return folder.path.resolve("management/kubeconfig");
  }

  HttpEndpoint management() throws IOException {
    return HttpEndpoint.ofKubernetes(vertx, Files.readString(managementKubeconfig()));
  }

  /** Throws if a process has died, as a service does when its heap is full. */
  void check() {
    processes.forEach(
        (name, process) -> {
          if (!process.isAlive()) {
            throw new IllegalStateException(name + " has died; profile=FOLDER keeps its log");
          }
        });
  }

  /** The CPU time of each process so far. JIT compilers are summed under their own key. */
  Map<String, Duration> processorTimes() throws IOException {
    Map<String, ProcessHandle> all = new HashMap<>(processes);
    all.put("benchmark", ProcessHandle.current());
    Map<String, Duration> times = new TreeMap<>();
    for (Map.Entry<String, ProcessHandle> each : all.entrySet()) {
      ProcessHandle process = each.getValue();
      Duration compiling = CpuTime.ofCompilers(process);
      times.merge("compilers", compiling, Duration::plus);
      times.put(
          each.getKey(),
          (each.getKey().equals("postgres") ? CpuTime.withChildren(process) : CpuTime.of(process))
              .minus(compiling));
    }
    return times;
  }

  /** The CPU time of one service so far, without its JIT compilers. */
  Duration processorTime(String service) throws IOException {
    return CpuTime.of(process(service)).minus(CpuTime.ofCompilers(process(service)));
  }

  /** The objects that a full collection leaves, by class. */
  String histogram(String service) throws IOException, InterruptedException {
    return jcmd(service, "GC.class_histogram");
  }

  static double mebibytesIn(String histogram) {
    return Long.parseLong(
            LIVE_BYTES.matcher(histogram).results().findFirst().orElseThrow().group(1))
        / (double) (1 << 20);
  }

  /** The sum of a metric's series. */
  double metric(String process, String name) {
    return endpoints
        .computeIfAbsent(
            process,
            unused ->
                new HttpEndpoint(
                    vertx,
                    URI.create("http://" + address(process)),
                    new HttpClientOptions(),
                    Map.of()))
        .get("/q/metrics")
        .lines()
        .filter(line -> line.startsWith(name + "{"))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  /** Pauses a process with SIGSTOP, which its peers see as a lost machine. */
  void freeze(String process) throws IOException, InterruptedException {
    frozen.add(process);
    signal("-STOP", process);
  }

  void thaw(String process) throws IOException, InterruptedException {
    signal("-CONT", process);
    frozen.remove(process);
  }

  String jcmd(String service, String command) throws IOException, InterruptedException {
    return Subprocess.jcmd(process(service), command);
  }

  void copyLogs(Path target) throws IOException {
    for (Path log : PrivateFiles.list(folder.path.resolve("logs"))) {
      Files.copy(log, target.resolve(log.getFileName()), StandardCopyOption.REPLACE_EXISTING);
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(atExit);
    stop();
  }

  /** Returns the session's cookie. */
  private static String signIn(URI url, String token) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(url.resolve("/console/sign-in"))
            .version(HttpClient.Version.HTTP_1_1)
            .header("HX-Request", "true")
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString("token=" + token))
            .build();
    return HttpClient.newHttpClient()
        .send(request, HttpResponse.BodyHandlers.discarding())
        .headers()
        .firstValue("Set-Cookie")
        .orElseThrow()
        .split(";", -1)[0];
  }

  private void signal(String signal, String process) throws IOException, InterruptedException {
    Subprocess.run("sh", "-c", "kill " + signal + " " + process(process).pid());
  }

  private ProcessHandle process(String name) {
    return requireNonNull(processes.get(name));
  }

  private void stop() {
    try {
      for (String process : frozen) {
        thaw(process);
      }
      folder.remove();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
