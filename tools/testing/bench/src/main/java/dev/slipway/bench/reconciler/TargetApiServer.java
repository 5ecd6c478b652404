package dev.slipway.bench.reconciler;

import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.Subprocess;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The API server that is synced to. It also times the baselines: kubectl and a bare client. */
final class TargetApiServer implements AutoCloseable {
  private static final Pattern WRITES =
      Pattern.compile(
          "apiserver_request_total\\{.*resource=\"(?:configmaps|services|serviceaccounts|deployments)\""
              + ".*verb=\"(?:APPLY|PATCH|POST|PUT|DELETE)\".*} (\\S+)");

  private final ThrowawayKubernetes server = ThrowawayKubernetes.start();
  private final HttpEndpoint api;

  TargetApiServer(Vertx vertx) {
    api = HttpEndpoint.ofKubernetes(vertx, server.kubeconfig());
  }

  HttpEndpoint api() {
    return api;
  }

  String kubeconfig() {
    return server.kubeconfig();
  }

  void createNamespace(SampleWorkload workload) {
    api.post("/api/v1/namespaces", "{\"metadata\": {\"name\": \"" + workload.namespace() + "\"}}");
  }

  /** The requests so far to write a workload's kinds, dry or not, by the server's own count. */
  long writes() {
    return api.get("/metrics")
        .lines()
        .filter(line -> line.startsWith("apiserver_request_total"))
        .map(WRITES::matcher)
        .filter(Matcher::matches)
        .mapToLong(line -> (long) Double.parseDouble(line.group(1)))
        .sum();
  }

  /** Applies prepared texts, so many at a time, and reads nothing of the answers but the status. */
  Duration applyBare(SampleWorkload workload, int atOnce) {
    Queue<SampleWorkload.Item> rest = new ConcurrentLinkedQueue<>(workload.items());
    List<Promise<Boolean>> lanes =
        Stream.generate(Promise::<Boolean>promise).limit(atOnce).toList();
    long start = System.nanoTime();
    lanes.forEach(lane -> applyNext(rest, lane));
    HttpEndpoint.await(Future.all(lanes.stream().map(Promise::future).toList()));
    return Duration.ofNanos(System.nanoTime() - start);
  }

  Duration applyWithKubectl(Path folder) throws IOException, InterruptedException {
    String kubectl = Toolchain.standard().find(Tool.KUBECTL).toString();
    long start = System.nanoTime();
    Subprocess.run(
        kubectl,
        "--kubeconfig=" + server.kubeconfigFile(),
        "--cache-dir=" + server.kubeconfigFile().resolveSibling("kubectl-cache"),
        "apply",
        "--server-side",
        "--recursive",
        "--filename=" + folder);
    return Duration.ofNanos(System.nanoTime() - start);
  }

  @Override
  public void close() {
    server.close();
  }

  private void applyNext(Queue<SampleWorkload.Item> rest, Promise<Boolean> lane) {
    SampleWorkload.Item item = rest.poll();
    if (item == null) {
      lane.complete(true);
      return;
    }
    api.call(
            HttpMethod.PATCH,
            item.path() + "?force=true&fieldManager=bare",
            "application/apply-patch+yaml",
            item.yaml())
        .onSuccess(answer -> applyNext(rest, lane))
        .onFailure(lane::fail);
  }
}
