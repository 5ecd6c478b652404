package dev.slipway.bench.scale;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.bench.light.LightSite;
import dev.slipway.bench.scale.SpecPublisher.Version;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.pki.KeyType;
import dev.slipway.process.Threads;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoublePredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Creates and changes a fleet of light servers through Slipway, and waits for the results. */
final class ScaleDriver implements AutoCloseable {
  /** These are created first, to warm the JVMs up, and are numbered after the measured ones. */
  static final int WARM_UP_CLUSTERS = 10;

  private static final Duration POLL = Duration.ofMillis(10);

  interface Work<T> {
    T run(ScaleDriver driver, CostMeter meter) throws Exception;
  }

  private record Write(long generation, long arrivedAt) {}

  final SplitServices services;
  final ScaleSize size;
  final SpecPublisher publisher;
  final LightSite site;

  private final HttpEndpoint management;
  private final Duration timeout;
  private final Map<ResourceKey, Write> writes = new ConcurrentHashMap<>();

  private volatile Consumer<JsonNode> written = this::recordWrite;

  private ScaleDriver(Vertx vertx, SplitServices services, ScaleSize size, Duration timeout)
      throws IOException {
    this.services = services;
    this.size = size;
    this.timeout = timeout;
    this.management = services.management();
    this.site = new LightSite(vertx, management, object -> written.accept(object));
    this.publisher = new SpecPublisher(services.kafka());
  }

  /** Starts the services, with these variables, and stops them after the work. */
  static <T> T with(
      ScaleSize size, BenchSettings settings, Map<String, String> variables, Work<T> work)
      throws Exception {
    Optional<Path> profiles =
        Optional.of(settings.text("profile", ""))
            .filter(folder -> !folder.isEmpty())
            .map(
                folder ->
                    PrivateFiles.createFolder(
                        Path.of(folder, "scale-" + size.clusters()).toAbsolutePath()));
    Duration timeout = Duration.ofSeconds(settings.number("patienceSeconds", 1200));
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));
    try (SplitServices services = new SplitServices(vertx, settings.product(), variables)) {
      services.up(1);
      try (ScaleDriver driver = new ScaleDriver(vertx, services, size, timeout)) {
        return work.run(driver, new CostMeter(services, profiles));
      } finally {
        if (profiles.isPresent()) {
          services.copyLogs(profiles.get());
        }
      }
    } finally {
      HttpEndpoint.await(vertx.close());
    }
  }

  /** The listener is told of each object as it arrives at a cluster, and must not block. */
  void onWrite(Consumer<JsonNode> listener) {
    written = listener;
  }

  void storeSecret(String name, String key, String value) {
    ObjectNode secret = Json.object();
    secret.putObject("metadata").put("name", name);
    secret.putObject("stringData").put(key, value);
    management.post(LightSite.SECRETS, Json.text(secret));
  }

  /** The bundles share one RSA key, since making each its own would take longer than all else. */
  void storeBundles(List<Integer> clusters) throws InterruptedException {
    PrivateKey serviceAccountKey = KeyType.RSA_4096.generate().getPrivate();
    Tasks.inParallel(
        clusters,
        cluster ->
            storeSecret(
                ScaleSpecs.bundleSecret(cluster),
                SecretsBundle.KEY,
                SecretsBundle.generate(serviceAccountKey, Clock.systemUTC()).yaml()));
  }

  void addHosts(List<Integer> clusters) throws InterruptedException {
    List<Integer> hosts =
        each(clusters, size.hosts(), (cluster, host) -> cluster * size.hosts() + host);
    Tasks.inParallel(hosts, site::addHost);
    awaitReady(
        hosts.stream()
            .map(host -> new Version(Kinds.HOST.key("default", LightSite.hostName(host)), 1))
            .toList());
  }

  void addClusters(List<Integer> clusters) {
    List<Version> all = new ArrayList<>();
    for (int cluster : clusters) {
      all.add(
          publisher.apply(
              ScaleSpecs.clusterKey(cluster),
              ScaleSpecs.cluster(cluster, site.cluster(cluster).address())));
      all.addAll(each(List.of(cluster), size.machines(), this::changeMachine));
    }
    awaitReady(all);
  }

  void addApplications(List<Integer> clusters) {
    List<Version> all = each(clusters, size.applications(), this::changeApplication);
    awaitReady(all);
    if (!all.stream().allMatch(version -> writtenAt(version).isPresent())) {
      throw new IllegalStateException(
          "An Application is Ready, and its cluster has not been written to");
    }
  }

  Version changeMachine(int cluster, int machine) {
    ResourceKey key = ScaleSpecs.machineKey(cluster, machine);
    return publisher.apply(
        key, ScaleSpecs.machine(cluster, machine, publisher.generationOf(key) + 1));
  }

  Version changeApplication(int cluster, int application) {
    ResourceKey key = ScaleSpecs.applicationKey(cluster, application);
    return publisher.apply(
        key, ScaleSpecs.application(cluster, application, publisher.generationOf(key) + 1));
  }

  /** When this generation of an Application reached its cluster, by {@link System#nanoTime}. */
  Optional<Long> writtenAt(Version version) {
    return Optional.ofNullable(writes.get(version.key()))
        .filter(write -> write.generation() == version.generation())
        .map(Write::arrivedAt);
  }

  static <T> List<T> each(List<Integer> clusters, int count, BiFunction<Integer, Integer, T> step) {
    List<T> all = new ArrayList<>();
    clusters.forEach(
        cluster -> Tasks.numbers(0, count).forEach(number -> all.add(step.apply(cluster, number))));
    return all;
  }

  void awaitReady(List<Version> versions) {
    awaitEach(versions, publisher::ready);
  }

  /** Waits until each has passed the test at some time. */
  void awaitEach(List<Version> versions, Predicate<Version> test) {
    Deque<Version> rest = new ArrayDeque<>(versions);
    await(
        () -> {
          while (!rest.isEmpty() && test.test(rest.element())) {
            rest.remove();
          }
          return rest.isEmpty();
        },
        () ->
            "%d of %d resources, such as %s"
                .formatted(
                    rest.stream().filter(test.negate()).count(),
                    versions.size(),
                    publisher.describe(rest.element().key())));
  }

  /** Waits until a service is nearly idle. It polls slowly, since a scrape costs CPU time. */
  void awaitIdle(String process) {
    awaitMetric(process, "slipway_queue_running", running -> running <= 4);
  }

  void awaitMetric(String process, String name, DoublePredicate wanted) {
    await(
        Duration.ofMillis(250),
        () -> wanted.test(services.metric(process, name)),
        () -> name + " of " + process);
  }

  void await(BooleanSupplier condition, Supplier<String> what) {
    await(POLL, condition, what);
  }

  @Override
  public void close() {
    publisher.close();
    site.close();
  }

  private void await(Duration pause, BooleanSupplier condition, Supplier<String> what) {
    Instant deadline = Instant.now().plus(timeout);
    Instant nextCheck = Instant.now();
    while (!condition.getAsBoolean()) {
      Instant now = Instant.now();
      if (now.isAfter(deadline) || Threads.stopping()) {
        throw new IllegalStateException("Gave up waiting for " + what.get());
      }
      if (now.isAfter(nextCheck.plusSeconds(1))) {
        services.check();
        publisher.check();
        site.check();
        nextCheck = now;
      }
      Threads.pause(pause);
    }
  }

  private void recordWrite(JsonNode object) {
    long now = System.nanoTime();
    ScaleSpecs.versionIn(object)
        .ifPresent(
            version ->
                writes.merge(
                    version.key(),
                    new Write(version.generation(), now),
                    (first, again) -> first.generation() == again.generation() ? first : again));
  }
}
