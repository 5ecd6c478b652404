package dev.slipway.bench.scale;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Brings a light fleet up, and runs on it the parts that the setting {@code parts} names. */
public final class ScaleBenchmark implements Benchmark {
  private interface Part {
    void measure(ScaleMeasurements parts) throws Exception;
  }

  private static final String GROWTH = "growth";

  /** In the order that they run in: after the takeover, every service has two instances. */
  private static final List<Map.Entry<String, Part>> PARTS =
      List.of(
          Map.entry("rest", ScaleMeasurements::rest),
          Map.entry("latency", ScaleMeasurements::latency),
          Map.entry("unreachable", ScaleMeasurements::unreachable),
          Map.entry("admission", ScaleMeasurements::admission),
          Map.entry("takeover", ScaleMeasurements::takeover));

  @Override
  public String name() {
    return "scale";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    List<String> known =
        Stream.concat(Stream.of(GROWTH), PARTS.stream().map(Map.Entry::getKey)).toList();
    List<String> chosen = settings.someOf("parts", known);
    ScaleSize size = ScaleSize.of(settings);
    table.note("The fleet has " + size.describe() + ".");
    Optional<ScaleGrowth> tenth =
        chosen.contains(GROWTH)
            ? Optional.of(ScaleDriver.with(size.tenth(), settings, Map.of(), ScaleGrowth::measure))
            : Optional.empty();
    var unused =
        ScaleDriver.with(
            size,
            settings,
            Map.of(),
            (driver, meter) -> {
              ScaleGrowth growth = ScaleGrowth.measure(driver, meter);
              tenth.ifPresent(baseline -> growth.report(baseline, table));
              ScaleMeasurements parts = new ScaleMeasurements(driver, meter, settings, table);
              for (Map.Entry<String, Part> part : PARTS) {
                if (chosen.contains(part.getKey())) {
                  part.getValue().measure(parts);
                }
              }
              return growth;
            });
  }
}
