package dev.slipway.bench.peers;

import static java.util.stream.Collectors.joining;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.model.Json;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs Slipway and those of its peers that are installed, and says which are not. */
public final class PeersBenchmark implements Benchmark {
  @Override
  public String name() {
    return "peers";
  }

  @Override
  public void run(BenchSettings given, ResultTable table) throws Exception {
    PeerSettings settings = PeerSettings.of(given);
    PeerInstallation installed = new PeerInstallation(settings.crds());
    Optional<String> noNamespace = LoopbackNamespace.obstacle();
    List<PeerTool> tools = new ArrayList<>();
    for (PeerTool tool : settings.tools()) {
      Optional<String> obstacle =
          installed
              .lacks(tool)
              .or(
                  () ->
                      noNamespace
                          .filter(cause -> tool.isArgoCd())
                          .map(
                              cause ->
                                  "its controller listens on every address, and no network"
                                      + " namespace can be made for it. "
                                      + cause));
      if (obstacle.isPresent()) {
        String note = "Did not run " + tool.title + ": " + obstacle.get() + ".";
        System.err.println(note);
        table.note(note);
      } else {
        tools.add(tool);
      }
    }
    if (!tools.isEmpty()) {
      PeerResults results =
          noNamespace.isEmpty()
              ? runInNamespace(given, tools)
              : PeerRunner.run(settings, tools, installed);
      new PeerReport(settings, results, table).write();
    }
  }

  private static PeerResults runInNamespace(BenchSettings given, List<PeerTool> tools)
      throws IOException, InterruptedException {
    // Nothing can be installed from inside.
    Stream.of(
            Tool.ETCD,
            Tool.KUBE_APISERVER,
            Tool.POSTGRES,
            Tool.PROMETHEUS,
            Tool.HELM,
            Tool.KUSTOMIZE,
            Tool.SOPS)
        .forEach(Toolchain.standard()::find);
    Path file = Files.createTempFile("slipway-bench-", ".json");
    try {
      List<String> arguments = new ArrayList<>(List.of(file.toString()));
      arguments.addAll(given.arguments());
      arguments.add("tools=" + tools.stream().map(PeerTool::id).collect(joining(",")));
      LoopbackNamespace.run(PeerRunner.class, arguments);
      return Json.read(Files.readString(file), PeerResults.class);
    } finally {
      Files.delete(file);
    }
  }
}
