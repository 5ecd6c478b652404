package dev.slipway.bench.scale;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.Subprocess;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.bench.scale.SpecPublisher.Version;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Documents;
import dev.slipway.process.Threads;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Fills a site, and calls it as users do: with the CLI, REST, Kafka, kubectl and the console. */
final class DoorCalls {
  static final String DIFF_OF_A_TENTH = "CLI: `diff -f` of as many as the small site has";

  /** kubectl is last, since every later change would also be written to its custom resources. */
  static final List<String> GROUPS = List.of("pools", "cli", "rest", "console", "bulk", "kubectl");

  private static final String DEFAULT = "/api/v1/namespaces/default";
  private static final String POOL_RUNS = "slipway_runs_seconds_count";
  private static final String PUSH_SECRET = "the secret of the benchmark";

  private final ScaleDriver driver;
  private final DoorFiles files;
  private final HttpEndpoint gateway;
  private final List<Integer> all;
  private final DoorTimes times = new DoorTimes();
  private int generation = 1;

  DoorCalls(ScaleDriver driver, DoorFiles files) throws IOException, InterruptedException {
    this.driver = driver;
    this.files = files;
    this.gateway = driver.services.gateway();
    this.all = Tasks.numbers(0, files.applications());
  }

  DoorTimes measure(int diffed, List<String> groups) throws Exception {
    List<Integer> clusters = Tasks.numbers(0, driver.size.clusters());
    driver.storeBundles(clusters);
    driver.addHosts(clusters);
    driver.addClusters(clusters);
    Map<String, CostMeter.Work> work =
        Map.of(
            "pools",
            this::pools,
            "kubectl",
            this::withKubectl,
            "cli",
            () -> cli(diffed),
            "rest",
            this::rest,
            "console",
            this::console,
            "bulk",
            this::bulk);
    String first = files.save("first.yaml", files.specs(all.size(), generation));
    times.once(
        "CLI: `apply -f --wait`", () -> slipway("apply", "-f", first, "--wait", "--timeout=20m"));
    for (String group : GROUPS) {
      if (groups.contains(group)) {
        requireNonNull(work.get(group)).run();
      }
    }
    return times;
  }

  private void pools() throws Exception {
    int count = files.applications() / 30;
    times.once(
        "REST: create the pools, until Ready",
        () -> {
          gateway.post("/api/v1/apply", DoorFiles.pools(count));
          driver.awaitReady(
              Tasks.numbers(0, count).stream()
                  .map(pool -> new Version(Kinds.MACHINE_POOL.key("default", "p" + pool), 1))
                  .toList());
        });
    double before = settledPoolRuns();
    String free =
        Json.read(gateway.get(DEFAULT + "/hosts"), JsonNode.class)
            .path("items")
            .valueStream()
            .filter(host -> host.at("/status/phase").asText().equals("Available"))
            .findFirst()
            .orElseThrow()
            .at("/metadata/name")
            .asText();
    HttpEndpoint.await(
        driver
            .services
            .management()
            .call(
                HttpMethod.PATCH,
                "/apis/metal3.io/v1alpha1/namespaces/default/baremetalhosts/" + free,
                "application/merge-patch+json",
                "{\"metadata\": {\"labels\": {\"rack\": \"r0\"}}}"));
    times.poolRuns = Math.round(settledPoolRuns() - before);
  }

  private double settledPoolRuns() {
    double before = -1;
    double now = driver.services.metric("pools", POOL_RUNS);
    for (int second = 0; second < 30 && now != before; second++) {
      Threads.pause(Duration.ofSeconds(1));
      before = now;
      now = driver.services.metric("pools", POOL_RUNS);
    }
    return now;
  }

  private void withKubectl() throws Exception {
    kubectl("apply", "--server-side", "-f", files.save("crds.yaml", slipway("crds")));
    kubectl("wait", "--for=condition=Established", "crd", "--all");
    // The bridge looks for new CRDs every few seconds, which is no cost of the call.
    kubectl("apply", "--server-side", "-f", files.save("one.yaml", DoorFiles.TEMPLATE));
    kubectl("wait", "--for=condition=Ready", "machinetemplates.slipway.dev/plain");
    String next = files.save("next.yaml", files.specs(all.size(), generation + 1));
    untilReady("kubectl: apply all", () -> kubectl("apply", "--server-side", "-f", next));
    times.repeated("kubectl: list", () -> kubectl("get", "applications.slipway.dev"));
  }

  private void cli(int diffed) throws Exception {
    String specs = files.save("all.yaml", files.specs(all.size(), generation));
    String some = files.save("some.yaml", files.specs(diffed, generation));
    offline(specs);
    times.repeated("CLI: `apply -f`, with nothing changed", () -> slipway("apply", "-f", specs));
    times.repeated(DIFF_OF_A_TENTH, () -> slipway("diff", "-f", some));
    times.once("CLI: `diff -f` of all", () -> slipway("diff", "-f", specs));
    for (String command :
        List.of(
            "get applications",
            "get applications -o yaml",
            "get hosts",
            "get clusters",
            "describe application a1",
            "tree cluster c0",
            "events --limit " + all.size() / 3,
            "audit --limit " + all.size() / 3,
            "delete application a1 --dry-run",
            "doctor")) {
      times.repeated(
          "CLI: `" + command.replaceFirst(" --limit.*", "") + "`",
          () -> slipway(command.split(" ", -1)));
    }
    times.once(
        "CLI: `backup`", () -> slipway("backup", files.folder().resolve("backup.zip").toString()));
  }

  private void offline(String specs) throws Exception {
    times.repeated("CLI: `validate -f`", () -> slipway("validate", "-f", specs));
    for (String tool : List.of("flux", "argocd")) {
      String path = files.repository().path().resolve(tool).toString();
      times.once(
          "CLI: `import " + tool + "` of a tenth of them",
          () -> slipway("import", tool, path, "--cluster=c0", "--url=" + files.url()));
    }
  }

  private void rest() throws Exception {
    Map<String, String> reads = new LinkedHashMap<>();
    reads.put("a page of the list", DEFAULT + "/applications");
    reads.put("list by a label", DEFAULT + "/applications?labelSelector=team%3Dt1");
    reads.put("an Application's objects", DEFAULT + "/applications/a1/objects");
    reads.put("an Application's results", DEFAULT + "/applications/a1/results");
    reads.put("the metrics", "/q/metrics");
    for (Map.Entry<String, String> read : reads.entrySet()) {
      times.repeated("REST: " + read.getKey(), () -> gateway.get(read.getValue()));
    }
    times.repeated("REST: a watch, until it has sent all", this::watchAll);
    driver.storeSecret("git-webhook", "secret", PUSH_SECRET);
    HttpEndpoint webhook = gateway.withHeaders(Map.of("X-Gitlab-Token", PUSH_SECRET));
    ObjectNode push = Json.object().put("ref", "refs/heads/" + GitFolder.BRANCH).put("after", "0");
    push.putObject("project").put("git_http_url", files.url());
    times.repeated("REST: a push", () -> webhook.post("/api/v1/webhooks/default", Json.text(push)));
  }

  private void console() throws Exception {
    for (String page :
        List.of(
            "",
            "/applications",
            "/hosts",
            "/namespaces/default/clusters/c0",
            "/namespaces/default/applications/a1",
            "/machinepools")) {
      times.repeated("Console: `/console" + page + "`", () -> gateway.get("/console" + page));
    }
  }

  /** Changes, syncs and deletes all Applications. */
  private void bulk() throws Exception {
    untilReady(
        "REST: change all",
        () -> gateway.post("/api/v1/apply", files.specs(all.size(), generation)));
    untilReady(
        "Kafka: change all",
        () ->
            all.forEach(
                number ->
                    driver.publisher.request(
                        EventTypes.SPEC_APPLY,
                        DoorFiles.keyOf(number),
                        Documents.read(files.application(number, generation)).get(0).content())));
    times.once(
        "Kafka: sync all, until the last reply",
        () -> {
          all.stream()
              .map(DoorFiles::keyOf)
              .forEach(
                  key ->
                      driver.publisher.request(
                          EventTypes.SPEC_ACTION,
                          key,
                          Map.of("kind", key.kind(), "name", key.name(), "verb", "sync")));
          driver.await(driver.publisher::allAccepted, () -> "the gateway's replies");
        });
    driver.awaitIdle("reconciler");

    List<ResourceKey> keys = all.stream().map(DoorFiles::keyOf).toList();
    times.once(
        "Kafka: delete all, until they are gone",
        () -> {
          keys.forEach(
              key ->
                  driver.publisher.request(
                      EventTypes.SPEC_DELETE, key, Map.of("kind", key.kind(), "name", key.name())));
          driver.awaitEach(versions(), version -> driver.publisher.gone(version.key()));
        });
    generation = 0;
  }

  private boolean watchAll() {
    CompletableFuture<Boolean> synced = new CompletableFuture<>();
    Runnable stop =
        gateway.lines(
            DEFAULT + "/applications?watch=true",
            line -> {
              if (line.contains("\"SYNCED\"")) {
                synced.complete(true);
              }
            });
    try {
      return Threads.resultOf(synced, HttpEndpoint.TIMEOUT, "the watch");
    } finally {
      stop.run();
    }
  }

  /** Gives all Applications their next generation. */
  private void untilReady(String name, CostMeter.Work change) throws Exception {
    generation++;
    times.once(
        name + ", until Ready",
        () -> {
          change.run();
          driver.awaitReady(versions());
        });
  }

  private List<Version> versions() {
    return all.stream().map(number -> new Version(DoorFiles.keyOf(number), generation)).toList();
  }

  private String slipway(String... arguments) throws IOException, InterruptedException {
    return driver.services.slipway(arguments);
  }

  private String kubectl(String... arguments) throws IOException, InterruptedException {
    return Subprocess.run(
        Map.of(
            "KUBECONFIG",
            driver.services.managementKubeconfig().toString(),
            "KUBECACHEDIR",
            files.folder().resolve("cache").toString()),
        Stream.concat(
                Stream.of(Toolchain.standard().find(Tool.KUBECTL).toString()), Stream.of(arguments))
            .toArray(String[]::new));
  }
}
