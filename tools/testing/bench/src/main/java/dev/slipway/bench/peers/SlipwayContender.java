package dev.slipway.bench.peers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.bench.reconciler.ApplicationsApi;
import dev.slipway.bench.reconciler.ReconcilerProcess;
import dev.slipway.bench.reconciler.TargetApiServer;
import dev.slipway.model.Json;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import dev.slipway.servers.process.StopPolicy;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** {@code slipway up} with its defaults. Like the peers, it reads its Secrets from the target. */
final class SlipwayContender implements Contender {
  private static final String SERVICES = "all-in-one";
  private static final Duration POLL = Duration.ofMillis(10);
  private static final Duration START_LIMIT = Duration.ofMinutes(5);

  private final ReconcilerProcess slipway;
  private final HttpEndpoint webhook;
  private CompletableFuture<Long> restarted = new CompletableFuture<>();

  SlipwayContender(Vertx vertx, Path product, TargetApiServer target)
      throws IOException, InterruptedException {
    slipway = new ReconcilerProcess(vertx, product, target);
    String secret = UUID.randomUUID().toString();
    webhook = slipway.gateway().withHeaders(Map.of("X-Gitlab-Token", secret));
    ApplicationsApi.addCluster(slipway.gateway(), target.kubeconfig());
    ApplicationsApi.apply(
        slipway.gateway(), List.of(ApplicationsApi.secret("git-webhook", "secret", secret)));
  }

  @Override
  public Runnable prepare(GitWorkload workload) {
    List<ObjectNode> applications =
        workload.sources().stream().map(source -> application(workload, source)).toList();
    return () -> ApplicationsApi.apply(slipway.gateway(), applications);
  }

  /** After a restart, the push is sent until the gateway takes it. */
  @Override
  public void notifyOfPush(GitWorkload workload, int service, String commit) {
    ObjectNode push =
        Json.object().put("ref", "refs/heads/" + GitFolder.BRANCH).put("after", commit);
    push.putObject("project").put("git_http_url", workload.url());
    long start = System.nanoTime();
    Tasks.await(
        "the gateway to take a push",
        Duration.ofMillis(50),
        START_LIMIT.multipliedBy(2),
        () -> {
          try {
            webhook.post("/api/v1/webhooks/default", Json.text(push));
            return true;
          } catch (CompletionException refused) {
            if (System.nanoTime() - start > START_LIMIT.toNanos()) {
              throw refused;
            }
            return false;
          }
        });
  }

  /** The supervisor starts the process again by itself, after a pause that is not timed. */
  @Override
  public void stop() {
    ProcessId services = folder().find(SERVICES).orElseThrow();
    services.stop(StopPolicy.terminateWithin(10));
    restarted =
        CompletableFuture.supplyAsync(
            () -> {
              Tasks.await(
                  "the services' restart",
                  POLL,
                  START_LIMIT,
                  () -> folder().find(SERVICES).isPresent());
              return System.nanoTime();
            });
  }

  @Override
  public long start() {
    return restarted.join();
  }

  @Override
  public ProcessFolder folder() {
    return slipway.processes();
  }

  @Override
  public List<String> processNames() {
    return List.of(SERVICES, "kafka", "postgres");
  }

  @Override
  public void close() {
    slipway.close();
  }

  private static ObjectNode application(GitWorkload workload, GitWorkload.Source source) {
    ObjectNode application =
        ApplicationsApi.of(source.name(), workload.url(), source.path(), workload.namespace());
    ObjectNode git = application.withObject("/spec/source/git").put("revision", GitFolder.BRANCH);
    if (workload.layout() == GitWorkload.Layout.HELM) {
      git.putObject("chart").put("releaseName", source.release());
    }
    return application;
  }
}
