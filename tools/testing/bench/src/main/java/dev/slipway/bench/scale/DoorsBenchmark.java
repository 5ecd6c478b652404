package dev.slipway.bench.scale;

import static java.util.Objects.requireNonNull;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.CountingGitServer;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.servers.PrivateFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** Times each call that users make, on a site and on one of a tenth of its size. */
public final class DoorsBenchmark implements Benchmark {
  private static final double GROWTH_TARGET = 14;

  @Override
  public String name() {
    return "doors";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    int applications = settings.number("applications", 3000);
    DoorTimes tenth = measure(applications / 10, applications / 10, settings);
    DoorTimes whole = measure(applications, applications / 10, settings);
    whole.times.forEach(
        (call, time) -> {
          Duration small = requireNonNull(tenth.times.get(call));
          double growth = ResultTable.ratio(time, small);
          double target = call.equals(DoorCalls.DIFF_OF_A_TENTH) ? 1.5 : GROWTH_TARGET;
          table.row(
              call,
              ResultTable.time(time) + ", " + ResultTable.rounded(growth) + " times",
              "a tenth: " + ResultTable.time(small),
              ResultTable.rounded(target) + " times",
              growth <= target);
        });
    if (whole.poolRuns >= 0) {
      table.row(
          "Runs of pools after an edit of a Host that one of them could take",
          "" + whole.poolRuns,
          "a tenth: " + tenth.poolRuns,
          "those of that pool",
          whole.poolRuns <= 2);
    }
    table.note(
        "The site has %,d Applications, a third as many hosts, and a thirtieth as many Clusters and pools."
            .formatted(applications));
  }

  private static DoorTimes measure(int applications, int diffed, BenchSettings settings)
      throws Exception {
    Path folder = Files.createTempDirectory("slipway-doors-");
    try (CountingGitServer git = new CountingGitServer(folder)) {
      DoorFiles files = DoorFiles.create(folder, git, applications);
      return ScaleDriver.with(
          new ScaleSize(applications / 30, 10, 1, 0),
          settings,
          // The compilers are those that slipway up chooses.
          Map.of("SLIPWAY_JAVA_OPTIONS", ""),
          (driver, meter) ->
              new DoorCalls(driver, files)
                  .measure(diffed, settings.someOf("calls", DoorCalls.GROUPS)));
    } finally {
      PrivateFiles.delete(folder);
    }
  }
}
