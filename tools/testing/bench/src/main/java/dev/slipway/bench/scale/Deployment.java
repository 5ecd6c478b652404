package dev.slipway.bench.scale;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.bench.Commands;
import dev.slipway.bench.Endpoint;
import dev.slipway.bench.ProcessorTime;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kafka.KafkaUser;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URI;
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

/** A folder of {@code slipway up --split}, whose services have the heap that they are held to. */
final class Deployment implements AutoCloseable {
  static final int HEAP_MEBIBYTES = 512;
  static final List<String> SERVICES =
      List.of("gateway", "inventory", "talos", "pools", "addons", "reconciler", "promotion");

  private static final Pattern LIVE_BYTES = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");

  private final Path folder = Files.createTempDirectory("slipway-bench-");
  private final Vertx vertx;
  private final String slipway;
  private final String javaOptions;
  private final Thread atExit = new Thread(this::stop, "slipway down");
  private final Properties settings = new Properties();
  private final Map<String, ProcessHandle> processes = new ConcurrentHashMap<>();
  private final Map<String, Endpoint> endpoints = new HashMap<>();
  private final Set<String> frozen = ConcurrentHashMap.newKeySet();

  Deployment(Vertx vertx, Path installed) throws IOException {
    this.vertx = vertx;
    this.slipway = installed.resolve("bin/slipway").toString();
    // As on a machine of more than two cores. The caller's own options come later, and win.
    this.javaOptions =
        "-XX:TieredStopAtLevel=4 "
            + requireNonNullElse(System.getenv("SLIPWAY_JAVA_OPTIONS"), "")
            + " -Xmx"
            + HEAP_MEBIBYTES
            + "m";
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  /** Returns once so many instances of each service are ready. Those that run are left alone. */
  void up(int instances) throws IOException, InterruptedException {
    Commands.run(
        Map.of("SLIPWAY_JAVA_OPTIONS", javaOptions),
        slipway,
        "up",
        "--split",
        "--instances",
        Integer.toString(instances),
        "--dir",
        folder.toString());
    settings.load(new StringReader(Files.readString(folder.resolve("settings.properties"))));
    for (Path record : PrivateFiles.list(folder.resolve("run"))) {
      String file = record.getFileName().toString();
      if (file.endsWith(".pid") && !file.startsWith("supervisor")) {
        ProcessHandle.of(Long.parseLong(Files.readAllLines(record).get(0).strip()))
            .ifPresent(process -> processes.put(file.replace(".pid", ""), process));
      }
    }
  }

  String address(String process) {
    return "127.0.0.1:" + settings.getProperty("port." + process);
  }

  /** The settings of a client that may do everything. The Kafka of 0.1.0 wants no login. */
  Map<String, Object> kafka() {
    return Files.exists(KafkaUser.SERVICES.fileIn(folder))
        ? KafkaUser.SERVICES.clientSettingsIn(folder)
        : Map.of("bootstrap.servers", address("kafka"));
  }

  String databasePassword() {
    return settings.getProperty("database.password");
  }

  Endpoint management() throws IOException {
    return Endpoint.ofKubernetes(vertx, Files.readString(folder.resolve("management/kubeconfig")));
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

  /** The processor time so far of each process, and apart from that of all their JIT compilers. */
  Map<String, Duration> processorTimes() throws IOException {
    Map<String, ProcessHandle> all = new HashMap<>(processes);
    all.put("benchmark", ProcessHandle.current());
    Map<String, Duration> times = new TreeMap<>();
    for (Map.Entry<String, ProcessHandle> each : all.entrySet()) {
      ProcessHandle process = each.getValue();
      Duration compiling = ProcessorTime.ofCompilers(process);
      times.merge("compilers", compiling, Duration::plus);
      times.put(
          each.getKey(),
          (each.getKey().equals("postgres")
                  ? ProcessorTime.withChildren(process)
                  : ProcessorTime.of(process))
              .minus(compiling));
    }
    return times;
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
                new Endpoint(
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

  /** Stops a process without a word to anyone, as the loss of its machine would. */
  void freeze(String process) throws IOException, InterruptedException {
    frozen.add(process);
    signal("-STOP", process);
  }

  void thaw(String process) throws IOException, InterruptedException {
    signal("-CONT", process);
    frozen.remove(process);
  }

  String jcmd(String service, String command) throws IOException, InterruptedException {
    return Commands.run(
        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
        pidOf(service),
        command);
  }

  void copyLogs(Path target) throws IOException {
    for (Path log : PrivateFiles.list(folder.resolve("logs"))) {
      Files.copy(log, target.resolve(log.getFileName()), StandardCopyOption.REPLACE_EXISTING);
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(atExit);
    stop();
  }

  private void signal(String signal, String process) throws IOException, InterruptedException {
    Commands.run("sh", "-c", "kill " + signal + " " + pidOf(process));
  }

  private String pidOf(String process) {
    return Long.toString(requireNonNull(processes.get(process)).pid());
  }

  private void stop() {
    try {
      for (String process : frozen) {
        thaw(process);
      }
      Commands.run(slipway, "down", "--dir", folder.toString());
      PrivateFiles.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
