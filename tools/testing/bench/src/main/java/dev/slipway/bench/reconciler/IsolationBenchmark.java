package dev.slipway.bench.reconciler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.Benchmark;
import dev.slipway.bench.Endpoint;
import dev.slipway.bench.Settings;
import dev.slipway.bench.Table;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Times one namespace's commits before and while another has broken servers, at the default limits.
 */
public final class IsolationBenchmark implements Benchmark {
  private static final String NAME = "shop";
  private static final int WARM_UP = 30;
  private static final int USUAL = 30;
  private static final Duration PAUSE = Duration.ofMillis(500);

  @Override
  public String name() {
    return "isolation";
  }

  @Override
  public void run(Settings settings, Table table) throws Exception {
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    try (Target target = new Target(vertx);
        Trouble trouble = new Trouble();
        Product product =
            new Product(
                vertx, settings.product(), false, Map.of("SLIPWAY_JAVA_OPTIONS", "-Xmx512m"))) {
      Applications applications = new Applications(product.gateway(), target.kubeconfig());
      Path repository = product.scratch(NAME);
      Rig.git(repository, "init", "--quiet");
      change(repository);
      applications.create(List.of(Applications.of(NAME, repository, ".", "default")));
      for (int i = 0; i < WARM_UP; i++) {
        applications.arrival(NAME, change(repository));
      }
      List<Duration> usual = new ArrayList<>();
      while (usual.size() < USUAL) {
        usual.add(sample(applications, repository));
      }

      trouble.begin(product, target.kubeconfig());
      int seconds = settings.number("seconds", 75);
      Instant end = Instant.now().plusSeconds(seconds);
      List<Duration> troubled = new ArrayList<>();
      while (Instant.now().isBefore(end)) {
        troubled.add(sample(applications, repository));
      }

      compare(table, "A commit arrives, median of " + troubled.size(), troubled, usual, 50);
      compare(table, "The same, p90", troubled, usual, 90);
      compare(table, "The same, the slowest", troubled, usual, 100);
      table.row(
          "The services' process, with " + product.heapLimit() + " MiB of usable heap",
          product.lives() ? "lives, and holds " + product.liveHeap() + " MiB" : "died",
          "",
          "lives",
          product.lives());
      Map<String, JsonNode> readiness = trouble.readiness(product);
      readiness.forEach((name, ready) -> System.err.println(name + ": " + ready));
      long told =
          readiness.values().stream()
              .filter(ready -> ready.path("status").asText().equals("False"))
              .count();
      table.row(
          "Resources with a broken server that are not Ready, and say why",
          told + " of " + readiness.size(),
          "",
          "all",
          told == readiness.size());
      table.note(
          "The broken servers were called %d times in %d s.".formatted(trouble.calls(), seconds));
    } finally {
      Endpoint.await(vertx.close());
    }
  }

  static String commit(Path repository) throws IOException, InterruptedException {
    Rig.git(repository, "add", "--all");
    Rig.git(repository, "commit", "--quiet", "--message=Change");
    return Rig.git(repository, "rev-parse", "HEAD").strip();
  }

  private static Duration sample(Applications applications, Path repository)
      throws IOException, InterruptedException {
    Thread.sleep(PAUSE.toMillis());
    return applications.arrival(NAME, change(repository));
  }

  private static String change(Path repository) throws IOException, InterruptedException {
    Files.writeString(
        repository.resolve("kustomization.yaml"),
        "configMapGenerator: [{name: shop, literals: [at=%d], options: {disableNameSuffixHash: true}}]"
            .formatted(System.nanoTime()));
    return commit(repository);
  }

  private static void compare(
      Table table, String measure, List<Duration> troubled, List<Duration> usual, int percent) {
    Duration now = Table.percentile(troubled, percent);
    Duration before = Table.percentile(usual, percent);
    double ratio = Table.ratio(now, before);
    table.row(
        measure,
        Table.time(now) + ", " + Table.rounded(ratio) + " times",
        "before: " + Table.time(before),
        "2 times",
        ratio <= 2);
  }
}
