package dev.slipway.bench;

import dev.slipway.bench.addons.AddonsBenchmark;
import dev.slipway.bench.cli.CliBenchmark;
import dev.slipway.bench.cli.RefusalsBenchmark;
import dev.slipway.bench.clusters.BindingBenchmark;
import dev.slipway.bench.clusters.RenderBenchmark;
import dev.slipway.bench.decisions.DecisionsBenchmark;
import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.peers.PeersBenchmark;
import dev.slipway.bench.pools.PlannerBenchmark;
import dev.slipway.bench.pools.RestartBenchmark;
import dev.slipway.bench.probes.ProbesBenchmark;
import dev.slipway.bench.reconciler.IsolationBenchmark;
import dev.slipway.bench.reconciler.ReconcilerBenchmark;
import dev.slipway.bench.scale.DoorsBenchmark;
import dev.slipway.bench.scale.FleetBenchmark;
import dev.slipway.bench.scale.ScaleBenchmark;
import dev.slipway.bench.scale.SearchBenchmark;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs the benchmarks that are named, or all of them. Without {@code make}, once this module and
 * {@code target/slipway} are built, from the root of the checkout:
 *
 * <pre>java -jar tools/testing/bench/target/slipway-bench.jar [NAME…] [setting=value…]</pre>
 */
public final class Bench {
  private Bench() {}

  private static List<Benchmark> benchmarks() {
    return List.of(
        new ReconcilerBenchmark(),
        new PeersBenchmark(),
        new IsolationBenchmark(),
        new RenderBenchmark(),
        new BindingBenchmark(),
        new PlannerBenchmark(),
        new RestartBenchmark(),
        new AddonsBenchmark(),
        new ProbesBenchmark(),
        new DecisionsBenchmark(),
        new CliBenchmark(),
        new RefusalsBenchmark(),
        new ScaleBenchmark(),
        new DoorsBenchmark(),
        new SearchBenchmark(),
        new FleetBenchmark());
  }

  public static void main(String[] arguments) throws Exception {
    // The services' libraries bring this log manager, which complains unless it is the one in use.
    System.setProperty("java.util.logging.manager", "org.jboss.logmanager.LogManager");
    Map<String, Benchmark> known = new LinkedHashMap<>();
    benchmarks().forEach(benchmark -> known.put(benchmark.name(), benchmark));
    List<Benchmark> chosen = new ArrayList<>();
    for (String argument : arguments) {
      if (known.containsKey(argument)) {
        chosen.add(known.get(argument));
      } else if (!BenchSettings.isSetting(argument)) {
        System.err.println("There is no benchmark " + argument + ". There are " + known.keySet());
        System.exit(2);
      }
    }
    BenchSettings settings = BenchSettings.of(List.of(arguments));
    System.out.println(HardwareSummary.describe());
    for (Benchmark benchmark : chosen.isEmpty() ? known.values() : chosen) {
      ResultTable table = new ResultTable();
      benchmark.run(settings, table);
      System.out.print("\n## " + benchmark.name() + "\n\n" + table.markdown());
    }
    settings.unused().forEach(name -> System.err.println("No benchmark read the setting " + name));
    System.exit(settings.unused().isEmpty() ? 0 : 2);
  }
}
