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
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The API server that is synced to. It also times the baselines: kubectl and a bare client. */
public final class TargetApiServer implements AutoCloseable {
  /** How many requests the bare client has under way. */
  public static final int AT_ONCE = 32;

  static final String MERGE_PATCH = "application/merge-patch+json";
  private static final Pattern WRITE =
      Pattern.compile(
          "resource=\"(?:configmaps|services|serviceaccounts|deployments)\""
              + ".*verb=\"(?:APPLY|PATCH|POST|PUT|DELETE)\"");

  /** The server's own counts. The writes and dry runs are those of a workload's kinds. */
  public record Requests(long all, long writes, long dryRuns) {
    public Requests minus(Requests before) {
      return new Requests(all - before.all, writes - before.writes, dryRuns - before.dryRuns);
    }
  }

  private final ThrowawayKubernetes server = ThrowawayKubernetes.start();
  private final HttpEndpoint api;

  public TargetApiServer(Vertx vertx) {
    api = HttpEndpoint.ofKubernetes(vertx, server.kubeconfig());
  }

  public HttpEndpoint api() {
    return api;
  }

  public String kubeconfig() {
    return server.kubeconfig();
  }

  public Path kubeconfigFile() {
    return server.kubeconfigFile();
  }

  /** It is deleted with the server, after the processes that are recorded in it are stopped. */
  public Path folder() {
    return server.controlPlane().spec().folder();
  }

  public void createNamespace(SampleWorkload workload) {
    createNamespace(workload.namespace());
  }

  public void createNamespace(String name) {
    api.post("/api/v1/namespaces", "{\"metadata\": {\"name\": \"" + name + "\"}}");
  }

  /** The requests so far to write a workload's kinds, dry or not, by the server's own count. */
  long writes() {
    Requests requests = requests();
    return requests.writes() + requests.dryRuns();
  }

  public Requests requests() {
    List<String> all =
        api.get("/metrics")
            .lines()
            .filter(line -> line.startsWith("apiserver_request_total"))
            .toList();
    List<String> writes = all.stream().filter(WRITE.asPredicate()).toList();
    long dryRuns = sum(writes.stream().filter(line -> line.contains("dry_run=\"All\"")).toList());
    return new Requests(sum(all), sum(writes) - dryRuns, dryRuns);
  }

  /** Applies prepared texts, so many at a time, and reads nothing of the answers but the status. */
  public Duration apply(List<SampleWorkload.Item> items, int atOnce) {
    return patch(items, "?force=true&fieldManager=bare", "application/apply-patch+yaml", atOnce);
  }

  /** Sends each text, which must be JSON, as a merge patch. */
  public void merge(List<SampleWorkload.Item> patches) {
    patch(patches, "", MERGE_PATCH, AT_ONCE);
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

  private Duration patch(List<SampleWorkload.Item> items, String query, String type, int atOnce) {
    Queue<SampleWorkload.Item> rest = new ConcurrentLinkedQueue<>(items);
    List<Promise<Boolean>> lanes =
        Stream.generate(Promise::<Boolean>promise).limit(atOnce).toList();
    long start = System.nanoTime();
    lanes.forEach(lane -> patchNext(rest, query, type, lane));
    HttpEndpoint.await(Future.all(lanes.stream().map(Promise::future).toList()));
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private void patchNext(
      Queue<SampleWorkload.Item> rest, String query, String type, Promise<Boolean> lane) {
    SampleWorkload.Item item = rest.poll();
    if (item == null) {
      lane.complete(true);
      return;
    }
    api.call(HttpMethod.PATCH, item.path() + query, type, item.yaml())
        .onSuccess(answer -> patchNext(rest, query, type, lane))
        .onFailure(lane::fail);
  }

  private static long sum(List<String> metrics) {
    return metrics.stream()
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }
}
