package dev.slipway.bench.addons;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.harness.SimulatedSite;
import dev.slipway.bench.harness.Subprocess;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

/**
 * Installs the example charts on two equal clusters, one by an AddonSet and one by a script. Then
 * it times a pass with nothing changed on each.
 */
public final class AddonsBenchmark implements Benchmark {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final String BASE = "/api/v1/namespaces/default/";
  private static final String RESULTS = BASE + "addonsets/base/results?limit=1";
  private static final int SCRIPT_PASSES = 3;
  private static final String SET =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: AddonSet
      metadata: {name: base}
      spec:
        clusterRef: ours
        calico: {version: v3.32.0, repository: "%1$s"}
        openebs: {version: 4.4.0, repository: "%1$s"}
        argocd: {version: 9.1.0, repository: "%1$s"}
      """;

  @Override
  public String name() {
    return "addons";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    Path charts = Path.of("docs/examples/charts").toAbsolutePath();
    int passes = settings.number("addonPasses", 20);
    try (SimulatedSite site = new SimulatedSite(settings.product())) {
      site.start(2);
      site.addCluster("ours");
      site.addCluster("theirs");
      var unused = awaitNodes(site, "ours", charts);
      Map<String, String> variables = awaitNodes(site, "theirs", charts);
      Path script = site.folder.path.resolve("chain.sh");
      try (InputStream text =
          requireNonNull(AddonsBenchmark.class.getResourceAsStream("chain.sh"))) {
        Files.copy(text, script);
      }
      Callable<String> chain = () -> Subprocess.run(variables, "bash", script.toString());

      Duration theirs = Tasks.timeEach(1, chain).get(0);
      Duration ours =
          untilResult(
              site,
              Duration.ofMillis(50),
              () -> site.call("POST", "/api/v1/apply", SET.formatted(charts.toUri())),
              "created");
      table.row(
          "First install",
          ResultTable.time(ours),
          ResultTable.time(theirs),
          "at most half as long",
          ResultTable.ratio(theirs, ours) >= 2);

      Duration theirsAgain = ResultTable.percentile(Tasks.timeEach(SCRIPT_PASSES, chain), 50);
      String children = site.childProcessFingerprint();
      List<Duration> syncs = new ArrayList<>();
      for (int i = 0; i < passes; i++) {
        syncs.add(
            untilResult(
                site,
                Duration.ofMillis(10),
                () -> site.call("POST", BASE + "addonsets/base/actions/sync", "{}"),
                "unchanged"));
      }
      Duration oursAgain = ResultTable.percentile(syncs, 50);
      table.row(
          "A pass with nothing changed",
          ResultTable.time(oursAgain),
          ResultTable.time(theirsAgain),
          "20 times faster",
          ResultTable.ratio(theirsAgain, oursAgain) >= 20);
      boolean none = children.equals(site.childProcessFingerprint());
      table.row(
          "Processes that such a pass starts",
          none ? "none" : "some",
          "helm and kubectl",
          "none",
          none);
      table.note(
          "Slipway is timed from the REST call to its apply result. Passes are medians, of "
              + passes
              + " and of "
              + SCRIPT_PASSES
              + ".");
    }
  }

  /** Returns the environment in which the script works on this cluster. */
  private static Map<String, String> awaitNodes(SimulatedSite site, String cluster, Path charts)
      throws Exception {
    await(
        Duration.ofMillis(500),
        () ->
            site.call("GET", BASE + "clusters/" + cluster, "").path("status").has("kubeconfigRef"));
    Path kubeconfig =
        Files.writeString(
            site.folder.path.resolve(cluster + ".kubeconfig"), site.slipway("kubeconfig", cluster));
    String kubectl = Toolchain.standard().find(Tool.KUBECTL).toString();
    Map<String, String> variables =
        Map.of(
            "KUBECONFIG",
            kubeconfig.toString(),
            "KUBECTL",
            kubectl,
            "HELM",
            Toolchain.standard().find(Tool.HELM).toString(),
            "CHARTS",
            charts.toString(),
            "HOME",
            site.folder.path.toString());
    // The default ServiceAccount shows that the controller manager has started.
    await(
        Duration.ofMillis(500),
        () ->
            Subprocess.run(variables, kubectl, "get", "nodes,serviceaccounts", "--output=name")
                    .lines()
                    .count()
                == 3);
    return variables;
  }

  /** The time from the call to a new result, in which every item must have this action. */
  private static Duration untilResult(
      SimulatedSite site, Duration interval, Callable<JsonNode> call, String action)
      throws Exception {
    String before = action.equals("created") ? "" : newest(site).path("id").asText();
    long start = System.nanoTime();
    call.call();
    await(interval, () -> !newest(site).path("id").asText().equals(before));
    Duration time = Duration.ofNanos(System.nanoTime() - start);
    JsonNode result = newest(site);
    if (result.has("failed")
        || result.has("notAttempted")
        || !Set.copyOf(result.findValuesAsText("action")).equals(Set.of(action))) {
      throw new IllegalStateException("not everything was " + action + ": " + result);
    }
    return time;
  }

  private static JsonNode newest(SimulatedSite site) throws IOException, InterruptedException {
    return site.call("GET", RESULTS, "").at("/items/0");
  }

  private static void await(Duration interval, Callable<Boolean> reached) {
    Tasks.await("a cluster or a result", interval, TIMEOUT, reached);
  }
}
