package dev.slipway.reconciler.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.kinds.application.ApplicationSpec.Git;
import dev.slipway.model.kinds.application.ApplicationSpec.Source;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.process.ReadLimits;
import dev.slipway.reconciler.engine.SyncEngine;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.SourceSettings;
import dev.slipway.reconciler.source.git.TestRepository;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import dev.slipway.testrun.TestResources;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Public projects, as they are, on an API server that holds nothing else. */
@EnabledIfEnvironmentVariable(named = "SLIPWAY_CORPUS", matches = ".+")
class CorpusTest {
  @TempDir static Path folder;
  private static TestCluster cluster;
  private static TestRepository repository;
  private static SyncEngine engine;

  @BeforeAll
  static void start() throws Exception {
    repository = new TestRepository(folder.resolve("repository"));
    Path corpus = Path.of(System.getenv("SLIPWAY_CORPUS"));
    for (String project : List.of("kube-prometheus", "podinfo", "microservices-demo")) {
      try (Stream<Path> files = Files.walk(corpus.resolve(project))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          repository.write(corpus.relativize(file).toString(), Files.readString(file));
        }
      }
    }
    repository.commit();
    cluster = new TestCluster(ThrowawayKubernetes.start());
    String kustomize = Toolchain.standard().find(Tool.KUSTOMIZE).toString();
    engine =
        new SyncEngine(
            new SourceSettings(
                folder.resolve("work"),
                true,
                "helm",
                kustomize,
                "sops",
                SourceLimits.DEFAULT,
                ReadLimits.of(Map.of())),
            new ManagementCluster(cluster.kubectl));
  }

  @AfterAll
  static void stop() {
    engine.close();
    cluster.close();
    cluster.server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "kube-prometheus/manifests, monitoring, 131",
    "microservices-demo, boutique, 35",
    "podinfo/kustomize, podinfo, 3",
    "podinfo/deploy/overlays/production, production, 25",
    "podinfo/deploy/webapp, webapp, 11"
  })
  void syncsUneditedAndASecondSyncWritesNothing(String path, String namespace, int objects) {
    Source source = Source.of(Git.of(repository.url(), null, null).withPath(path));
    try (TestApplication application =
        new TestApplication(
            new TestResources(), namespace, namespace, engine, cluster.access(), source)) {
      application.wake();
      await()
          .atMost(Duration.ofMinutes(3))
          .untilAsserted(
              () ->
                  assertThat(
                          application.results.stream().flatMap(result -> result.changes().stream()))
                      .as("%s", application.report)
                      .filteredOn(line -> line.startsWith("created"))
                      .hasSize(objects));
      application.until(() -> application.status().sync() == ApplicationStatus.SyncState.SYNCED);
      assertThat(application.results.stream().flatMap(result -> result.changes().stream()))
          .noneMatch(line -> line.startsWith("failed") || line.startsWith("unsupported"));

      cluster.calls.clear();
      application.sync();
      assertThat(application.last().planned()).isEqualTo(objects);
      assertThat(application.last().changes()).isEmpty();
      assertThat(cluster.writes()).isEmpty();
    }
  }
}
