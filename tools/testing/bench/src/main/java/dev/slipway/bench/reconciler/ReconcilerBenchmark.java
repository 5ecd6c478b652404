package dev.slipway.bench.reconciler;

import static java.util.Objects.requireNonNull;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.ResultTable;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.List;
import java.util.Map;

/** Runs the rows that the setting {@code rows} names, on {@code slipway up} and git on disk. */
public final class ReconcilerBenchmark implements Benchmark {
  private interface Row {
    void measure(SyncMeasurements rows) throws Exception;
  }

  private static final String WATCH = "watch";
  private static final List<String> ALL =
      List.of("first", "unchanged", "change", "drift", "many", WATCH);
  private static final Map<String, Row> ROWS =
      Map.ofEntries(
          Map.entry("first", SyncMeasurements::first),
          Map.entry("unchanged", SyncMeasurements::unchanged),
          Map.entry("change", SyncMeasurements::change),
          Map.entry("drift", SyncMeasurements::drift),
          Map.entry("many", SyncMeasurements::many),
          Map.entry(WATCH, SyncMeasurements::watch));

  @Override
  public String name() {
    return "reconciler";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    List<String> names = settings.someOf("rows", ALL);
    // Heap and idle time are measured in a process with no other service, and no other row's data.
    measure(
        names.stream().filter(name -> !name.equals(WATCH)).distinct().toList(), settings, table);
    measure(names.contains(WATCH) ? List.of(WATCH) : List.of(), settings, table);
  }

  private static void measure(List<String> names, BenchSettings settings, ResultTable table)
      throws Exception {
    if (names.isEmpty()) {
      return;
    }
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    try (TargetApiServer target = new TargetApiServer(vertx);
        ReconcilerProcess reconciler =
            new ReconcilerProcess(vertx, settings.product(), names.contains(WATCH), Map.of())) {
      ApplicationsApi applications = new ApplicationsApi(reconciler.gateway(), target.kubeconfig());
      SyncMeasurements rows =
          new SyncMeasurements(new SyncDriver(reconciler, target, applications, settings), table);
      for (String name : names) {
        requireNonNull(ROWS.get(name)).measure(rows);
      }
    } finally {
      HttpEndpoint.await(vertx.close());
    }
  }
}
