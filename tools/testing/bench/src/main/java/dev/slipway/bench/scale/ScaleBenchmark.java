package dev.slipway.bench.scale;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.servers.PrivateFiles;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Brings a light fleet up, and runs on it the parts that the setting {@code parts} names. */
public final class ScaleBenchmark implements Benchmark {
  private interface Part {
    void measure(FleetMeasurements parts) throws Exception;
  }

  private interface WithFleet {
    void run(FleetGrowth growth, FleetMeasurements parts) throws Exception;
  }

  private static final String GROWTH = "growth";

  /** In the order that they run in: after the takeover, every service has two instances. */
  private static final List<Map.Entry<String, Part>> PARTS =
      List.of(
          Map.entry("rest", FleetMeasurements::rest),
          Map.entry("latency", FleetMeasurements::latency),
          Map.entry("unreachable", FleetMeasurements::unreachable),
          Map.entry("admission", FleetMeasurements::admission),
          Map.entry("takeover", FleetMeasurements::takeover));

  @Override
  public String name() {
    return "scale";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    List<String> known =
        Stream.concat(Stream.of(GROWTH), PARTS.stream().map(Map.Entry::getKey)).toList();
    List<String> chosen = settings.someOf("parts", known);
    FleetSize size = FleetSize.of(settings);
    table.note("The fleet has " + size.describe() + ".");
    List<FleetGrowth> tenth = new ArrayList<>();
    if (chosen.contains(GROWTH)) {
      withFleet(size.tenth(), settings, table, (growth, parts) -> tenth.add(growth));
    }
    withFleet(
        size,
        settings,
        table,
        (growth, parts) -> {
          tenth.forEach(baseline -> growth.report(baseline, table));
          for (Map.Entry<String, Part> part : PARTS) {
            if (chosen.contains(part.getKey())) {
              part.getValue().measure(parts);
            }
          }
        });
  }

  private static void withFleet(
      FleetSize size, BenchSettings settings, ResultTable table, WithFleet work) throws Exception {
    Optional<Path> profiles =
        Optional.of(settings.text("profile", ""))
            .filter(folder -> !folder.isEmpty())
            .map(
                folder ->
                    PrivateFiles.createFolder(
                        Path.of(folder, "scale-" + size.clusters()).toAbsolutePath()));
    Duration timeout = Duration.ofSeconds(settings.number("patienceSeconds", 1200));
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));
    try (SplitServices services = new SplitServices(vertx, settings.product())) {
      services.up(1);
      CostMeter meter = new CostMeter(services, profiles);
      try (FleetDriver fleet = new FleetDriver(vertx, services, size, timeout)) {
        work.run(
            FleetGrowth.measure(fleet, meter),
            new FleetMeasurements(fleet, meter, settings, table));
      } finally {
        if (profiles.isPresent()) {
          services.copyLogs(profiles.get());
        }
      }
    } finally {
      HttpEndpoint.await(vertx.close());
    }
  }
}
