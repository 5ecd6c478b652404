package dev.slipway.bench.scale;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.Endpoint;
import dev.slipway.bench.light.LightSite;
import dev.slipway.bench.scale.Publisher.Version;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.pki.KeyType;
import dev.slipway.process.Threads;
import dev.slipway.talos.credentials.SecretsBundle;
import io.vertx.core.Vertx;
import java.io.IOException;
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
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.DoublePredicate;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A running Slipway with its light servers, and the steps that the parts share. */
final class Fleet implements AutoCloseable {
  /** They come first, to warm the JVMs up, and have the numbers after the measured ones. */
  static final int WARM_UP_CLUSTERS = 10;

  private static final int CALLS_AT_ONCE = 16;
  private static final Duration LOOK_AGAIN = Duration.ofMillis(10);

  private record Write(long generation, long arrivedAt) {}

  final Deployment deployment;
  final Size size;
  final Publisher publisher;
  final LightSite site;

  private final Endpoint management;
  private final Duration patience;
  private final Map<ResourceKey, Write> writes = new ConcurrentHashMap<>();

  Fleet(Vertx vertx, Deployment deployment, Size size, Duration patience) throws IOException {
    this.deployment = deployment;
    this.size = size;
    this.patience = patience;
    this.management = deployment.management();
    this.site = new LightSite(vertx, management, this::noteWrite);
    this.publisher = new Publisher(deployment.kafka());
  }

  static List<Integer> numbers(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  /** The bundles share one RSA key, since making each its own would take longer than all else. */
  void storeBundles(List<Integer> clusters) throws InterruptedException {
    PrivateKey serviceAccountKey = KeyType.RSA_4096.generate().getPrivate();
    inParallel(
        clusters,
        cluster -> {
          ObjectNode secret = Json.object();
          secret.putObject("metadata").put("name", Specs.bundleSecret(cluster));
          secret
              .putObject("stringData")
              .put(
                  SecretsBundle.KEY,
                  SecretsBundle.generate(serviceAccountKey, Clock.systemUTC()).yaml());
          management.post(LightSite.SECRETS, Json.text(secret));
        });
  }

  void addHosts(List<Integer> clusters) throws InterruptedException {
    List<Integer> hosts =
        each(clusters, size.hosts(), (cluster, host) -> cluster * size.hosts() + host);
    inParallel(hosts, site::addHost);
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
              Specs.clusterKey(cluster), Specs.cluster(cluster, site.cluster(cluster).address())));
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
    ResourceKey key = Specs.machineKey(cluster, machine);
    return publisher.apply(key, Specs.machine(cluster, machine, publisher.generationOf(key) + 1));
  }

  Version changeApplication(int cluster, int application) {
    ResourceKey key = Specs.applicationKey(cluster, application);
    return publisher.apply(
        key, Specs.application(cluster, application, publisher.generationOf(key) + 1));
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
        cluster -> numbers(0, count).forEach(number -> all.add(step.apply(cluster, number))));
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

  /** Waits until a service has no run in line. Asking costs it some work, so this asks seldom. */
  void awaitQuiet(String process) {
    awaitMetric(process, "slipway_queue_running", running -> running <= 4);
  }

  void awaitMetric(String process, String name, DoublePredicate wanted) {
    await(
        Duration.ofMillis(250),
        () -> wanted.test(deployment.metric(process, name)),
        () -> name + " of " + process);
  }

  void await(BooleanSupplier condition, Supplier<String> what) {
    await(LOOK_AGAIN, condition, what);
  }

  @Override
  public void close() {
    publisher.close();
    site.close();
  }

  private void await(Duration pause, BooleanSupplier condition, Supplier<String> what) {
    Instant deadline = Instant.now().plus(patience);
    Instant nextCheck = Instant.now();
    while (!condition.getAsBoolean()) {
      Instant now = Instant.now();
      if (now.isAfter(deadline) || Threads.stopping()) {
        throw new IllegalStateException("Gave up waiting for " + what.get());
      }
      if (now.isAfter(nextCheck.plusSeconds(1))) {
        deployment.check();
        publisher.check();
        site.check();
        nextCheck = now;
      }
      Threads.pause(pause);
    }
  }

  private void noteWrite(JsonNode object) {
    long now = System.nanoTime();
    Specs.versionIn(object)
        .ifPresent(
            version ->
                writes.merge(
                    version.key(),
                    new Write(version.generation(), now),
                    (first, again) -> first.generation() == again.generation() ? first : again));
  }

  private static void inParallel(List<Integer> numbers, IntConsumer work)
      throws InterruptedException {
    ExecutorService threads = Executors.newFixedThreadPool(CALLS_AT_ONCE);
    try {
      for (Future<?> task :
          numbers.stream().map(number -> threads.submit(() -> work.accept(number))).toList()) {
        task.get();
      }
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }
}
