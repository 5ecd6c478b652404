package dev.slipway.bench.reconciler;

import static java.util.Objects.requireNonNull;

import dev.slipway.bench.Benchmark;
import dev.slipway.bench.Endpoint;
import dev.slipway.bench.Settings;
import dev.slipway.bench.Table;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.List;
import java.util.Map;

/** Runs the rows that the setting {@code rows} names, on {@code slipway up} and git on disk. */
public final class ReconcilerBenchmark implements Benchmark {
  private interface Row {
    void measure(Rows rows) throws Exception;
  }

  private static final String WATCH = "watch";
  private static final String ALL = "first,unchanged,change,drift,many," + WATCH;
  private static final Map<String, Row> ROWS =
      Map.ofEntries(
          Map.entry("first", Rows::first),
          Map.entry("unchanged", Rows::unchanged),
          Map.entry("change", Rows::change),
          Map.entry("drift", Rows::drift),
          Map.entry("many", Rows::many),
          Map.entry(WATCH, Rows::watch));

  @Override
  public String name() {
    return "reconciler";
  }

  @Override
  public void run(Settings settings, Table table) throws Exception {
    List<String> names = List.of(settings.text("rows", ALL).split(",", -1));
    if (!ROWS.keySet().containsAll(names)) {
      throw new IllegalArgumentException("rows must be some of " + ALL + ", but is " + names);
    }
    // Heap and idle time are measured in a process with no other service, and no other row's data.
    measure(
        names.stream().filter(name -> !name.equals(WATCH)).distinct().toList(), settings, table);
    measure(names.contains(WATCH) ? List.of(WATCH) : List.of(), settings, table);
  }

  private static void measure(List<String> names, Settings settings, Table table) throws Exception {
    if (names.isEmpty()) {
      return;
    }
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    try (Target target = new Target(vertx);
        Product product = new Product(vertx, settings.product(), names.contains(WATCH), Map.of())) {
      Applications applications = new Applications(product.gateway(), target.kubeconfig());
      Rows rows = new Rows(new Rig(product, target, applications, settings), table);
      for (String name : names) {
        requireNonNull(ROWS.get(name)).measure(rows);
      }
    } finally {
      Endpoint.await(vertx.close());
    }
  }
}
