package dev.slipway.bench.scale;

import static java.util.Objects.requireNonNull;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.CountingGitServer;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;

/** One commit, and one cluster's change, in a Fleet and in one of a tenth of its size. */
public final class FleetBenchmark implements Benchmark {
  private static final int TIME_TARGET = 14;
  private static final int CHANGES = 9;

  private record Figures(
      CostMeter.Cost commit,
      int fetches,
      long renderings,
      CostMeter.Cost changes,
      Map<String, Double> heaps) {}

  @Override
  public String name() {
    return "fleet";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    int clusters = settings.number("clusters", 1000);
    Figures tenth = measure(clusters / 10, settings);
    Figures whole = measure(clusters, settings);
    compare(
        table,
        "One commit through %,d clusters".formatted(clusters),
        whole.commit.time(),
        tenth.commit.time(),
        TIME_TARGET);
    table.row(
        "Fetches of it", "" + whole.fetches, "a tenth: " + tenth.fetches, "1", whole.fetches == 1);
    int distinct = FleetRun.APPLICATIONS * FleetRun.STAGES;
    table.row(
        "Renderings of it",
        "" + whole.renderings,
        "a tenth: " + tenth.renderings,
        "" + distinct,
        whole.renderings <= distinct);
    compare(
        table,
        "One cluster's change, mean of " + CHANGES,
        whole.changes.time().dividedBy(CHANGES),
        tenth.changes.time().dividedBy(CHANGES),
        1);
    compare(
        table,
        "The services' processor time for it",
        whole.changes.ofServices().dividedBy(CHANGES),
        tenth.changes.ofServices().dividedBy(CHANGES),
        1);
    whole.heaps.forEach(
        (service, heap) ->
            table.row(
                "Live heap of " + service,
                Math.round(heap) + " MiB",
                "a tenth: " + Math.round(requireNonNull(tenth.heaps.get(service))) + " MiB",
                SplitServices.HEAP_MEBIBYTES + " MiB",
                heap <= SplitServices.HEAP_MEBIBYTES));
  }

  private static Figures measure(int clusters, BenchSettings settings) throws Exception {
    Path folder = Files.createTempDirectory("slipway-fleet-");
    Path renderings = countRenderings(folder);
    try (CountingGitServer git = new CountingGitServer(folder)) {
      GitFolder repository = git.newRepository("shop");
      return ScaleDriver.with(
          new ScaleSize(clusters, 0, 0, 0),
          settings,
          Map.of("PATH", folder + File.pathSeparator + System.getenv("PATH")),
          (driver, meter) -> {
            FleetRun fleet = new FleetRun(driver, repository, git.url(repository));
            meter.measure("first-release", fleet::create);
            int fetched = git.fetches();
            long rendered = Files.size(renderings);
            CostMeter.Cost commit = meter.measure("commit", fleet::release);
            return new Figures(
                commit,
                git.fetches() - fetched,
                Files.size(renderings) - rendered,
                meter.measure(
                    "changes",
                    () -> Tasks.numbers(0, CHANGES).forEach(unused -> fleet.changeOneCluster())),
                meter.liveHeaps());
          });
    } finally {
      PrivateFiles.delete(folder);
    }
  }

  /** Puts a {@code helm} into the folder that adds a byte to a file for each rendering. */
  private static Path countRenderings(Path folder) throws IOException {
    Path count = Files.createFile(folder.resolve("renderings"));
    Path helm =
        Files.writeString(
            folder.resolve("helm"),
            "#!/bin/sh\ncase $1 in template) echo >> '%s';; esac\nexec '%s' \"$@\"\n"
                .formatted(count, Toolchain.standard().find(Tool.HELM)));
    Files.setPosixFilePermissions(helm, PosixFilePermissions.fromString("rwx------"));
    return count;
  }

  private static void compare(
      ResultTable table, String measure, Duration whole, Duration tenth, int target) {
    double ratio = ResultTable.ratio(whole, tenth);
    table.row(
        measure,
        ResultTable.time(whole) + ", " + ResultTable.rounded(ratio) + " times",
        "a tenth: " + ResultTable.time(tenth),
        target == 1 ? "the same" : target + " times",
        ratio <= target);
  }
}
