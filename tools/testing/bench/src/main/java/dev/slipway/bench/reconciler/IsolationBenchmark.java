package dev.slipway.bench.reconciler;

import static dev.slipway.bench.harness.ResultTable.percentile;
import static dev.slipway.bench.harness.ResultTable.ratio;
import static dev.slipway.bench.harness.ResultTable.rounded;
import static dev.slipway.bench.harness.ResultTable.time;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.ResultTable;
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
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    try (TargetApiServer target = new TargetApiServer(vertx);
        BrokenServers broken = new BrokenServers();
        ReconcilerProcess reconciler =
            new ReconcilerProcess(
                vertx, settings.product(), false, Map.of("SLIPWAY_JAVA_OPTIONS", "-Xmx512m"))) {
      ApplicationsApi applications = new ApplicationsApi(reconciler.gateway(), target.kubeconfig());
      Path repository = reconciler.scratch(NAME);
      GitFolder.init(repository);
      change(repository);
      applications.create(List.of(ApplicationsApi.of(NAME, repository, ".", "default")));
      for (int i = 0; i < WARM_UP; i++) {
        applications.timeToCommit(NAME, change(repository));
      }
      List<Duration> usual = new ArrayList<>();
      while (usual.size() < USUAL) {
        usual.add(sample(applications, repository));
      }

      broken.begin(reconciler, target.kubeconfig());
      int seconds = settings.number("seconds", 75);
      Instant end = Instant.now().plusSeconds(seconds);
      List<Duration> disturbed = new ArrayList<>();
      while (Instant.now().isBefore(end)) {
        disturbed.add(sample(applications, repository));
      }

      compare(table, "A commit arrives, median of " + disturbed.size(), disturbed, usual, 50);
      compare(table, "The same, p90", disturbed, usual, 90);
      compare(table, "The same, the slowest", disturbed, usual, 100);
      table.row(
          "The services' process, with " + reconciler.heapLimit() + " MiB of usable heap",
          reconciler.isAlive() ? "lives, and holds " + reconciler.liveHeap() + " MiB" : "died",
          "",
          "lives",
          reconciler.isAlive());
      Map<String, JsonNode> readiness = broken.readiness(reconciler);
      readiness.forEach((name, ready) -> System.err.println(name + ": " + ready));
      long notReady =
          readiness.values().stream()
              .filter(ready -> ready.path("status").asText().equals("False"))
              .count();
      table.row(
          "Resources with a broken server that are not Ready, and say why",
          notReady + " of " + readiness.size(),
          "",
          "all",
          notReady == readiness.size());
      table.note(
          "The broken servers were called %d times in %d s.".formatted(broken.calls(), seconds));
    } finally {
      HttpEndpoint.await(vertx.close());
    }
  }

  private static Duration sample(ApplicationsApi applications, Path repository)
      throws IOException, InterruptedException {
    Thread.sleep(PAUSE.toMillis());
    return applications.timeToCommit(NAME, change(repository));
  }

  private static String change(Path repository) throws IOException, InterruptedException {
    Files.writeString(
        repository.resolve("kustomization.yaml"),
        "configMapGenerator: [{name: shop, literals: [at=%d], options: {disableNameSuffixHash: true}}]"
            .formatted(System.nanoTime()));
    return new GitFolder(repository).commitAll();
  }

  private static void compare(
      ResultTable table,
      String measure,
      List<Duration> disturbed,
      List<Duration> usual,
      int percent) {
    Duration now = percentile(disturbed, percent);
    Duration before = percentile(usual, percent);
    double ratio = ratio(now, before);
    table.row(
        measure,
        time(now) + ", " + rounded(ratio) + " times",
        "before: " + time(before),
        "2 times",
        ratio <= 2);
  }
}
