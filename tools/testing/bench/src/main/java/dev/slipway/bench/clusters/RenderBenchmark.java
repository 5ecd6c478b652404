package dev.slipway.bench.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code slipway talos render} against a loop of {@code talosctl gen config}. */
public final class RenderBenchmark implements Benchmark {
  private static final int TARGET = 50;
  private static final int RUNS = 5;
  private static final String CLUSTER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: edge}
      spec:
        controlPlaneEndpoint: {host: 192.0.2.10}
        talosVersion: v1.12.6
        kubernetesVersion: v1.34.3
        talosImage: {url: "http://images.example.com/openstack-amd64.raw", checksum: abc}
      """;
  private static final String MACHINE =
      """
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: node-%1$s}
      spec:
        clusterRef: edge
        role: %2$s
        bareMetalHostRef: {name: host-%1$s, namespace: default}
        extraPatches: [%3$s]
      """;

  @Override
  public String name() {
    return "render";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    int machines = settings.number("machines", 1000);
    int calls = Math.min(machines, settings.number("talosctl-calls", machines));
    String talosctl = Toolchain.standard().find(Tool.TALOSCTL).toString();
    String slipway = settings.product().resolve("bin/slipway").toString();
    Path folder = Files.createTempDirectory("slipway-bench");
    try {
      Files.writeString(
          folder.resolve("specs.yaml"),
          IntStream.range(0, machines)
              .mapToObj(i -> MACHINE.formatted(i, role(i), patch(i)))
              .collect(joining("", CLUSTER, "")));
      time(folder, talosctl, "gen secrets");
      List<Duration> ours = new ArrayList<>();
      for (int i = 0; i < RUNS; i++) {
        ours.add(
            time(
                folder,
                slipway,
                "talos render -f specs.yaml --secrets secrets.yaml --out ours-" + i));
      }
      Duration loop = Duration.ZERO;
      for (int i = 0; i < calls; i++) {
        Files.writeString(folder.resolve("patch.yaml"), patch(i));
        loop =
            loop.plus(
                time(
                    folder,
                    talosctl,
                    "gen config edge https://192.0.2.10:6443 --with-secrets secrets.yaml --with-docs=false --with-examples=false --talos-version v1.12.6 --kubernetes-version 1.34.3 --install-image ghcr.io/siderolabs/installer:v1.12.6 --config-patch @patch.yaml -t %s -o node-%s.yaml"
                        .formatted(role(i), i)));
        checkEqual(folder, "node-" + i + ".yaml");
      }
      Duration theirs = loop.multipliedBy(machines).dividedBy(calls);
      Duration median = ResultTable.percentile(ours, 50);
      double ratio = ResultTable.ratio(theirs, median);
      table.row(
          "Render %s Machines, JVM start included".formatted(machines),
          "%s, %s times as fast".formatted(ResultTable.time(median), ResultTable.rounded(ratio)),
          "`talosctl` loop: " + ResultTable.time(theirs),
          TARGET + " times as fast",
          ratio >= TARGET);
      table.note(
          "Slipway's time is the median of %s runs. `talosctl` ran %s times, and each of its configs equalled Slipway's."
              .formatted(RUNS, calls));
    } finally {
      PrivateFiles.delete(folder);
    }
  }

  private static String role(int machine) {
    return machine < 3 ? "controlplane" : "worker";
  }

  /** No two Machines have the same config. */
  private static String patch(int machine) {
    return "{machine: {nodeLabels: {slot: s%s}, network: {interfaces: [{interface: eth0, addresses: [10.1.%s.%s/16]}]}}}"
        .formatted(machine, machine / 250 % 250, machine % 250 + 1);
  }

  private static void checkEqual(Path folder, String file) throws IOException {
    if (!contentOf(folder.resolve(file))
        .equals(contentOf(folder.resolve("ours-0").resolve(file)))) {
      throw new IllegalStateException("Slipway and talosctl differ on " + file);
    }
  }

  private static List<JsonNode> contentOf(Path file) throws IOException {
    return Documents.read(Files.readString(file)).stream().map(Document::content).toList();
  }

  private static Duration time(Path folder, String program, String arguments)
      throws IOException, InterruptedException {
    List<String> command =
        Stream.concat(Stream.of(program), Stream.of(arguments.split(" ", -1))).toList();
    long start = System.nanoTime();
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(program + " failed: " + output);
    }
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
