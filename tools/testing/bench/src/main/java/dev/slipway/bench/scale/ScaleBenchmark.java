package dev.slipway.bench.scale;

import dev.slipway.bench.Benchmark;
import dev.slipway.bench.Endpoint;
import dev.slipway.bench.Settings;
import dev.slipway.bench.Table;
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
    void measure(Parts parts) throws Exception;
  }

  private interface WithFleet {
    void run(Growth growth, Parts parts) throws Exception;
  }

  private static final String GROWTH = "growth";

  /** In the order that they run in: after the takeover, every service has two instances. */
  private static final List<Map.Entry<String, Part>> PARTS =
      List.of(
          Map.entry("rest", Parts::rest),
          Map.entry("latency", Parts::latency),
          Map.entry("unreachable", Parts::unreachable),
          Map.entry("admission", Parts::admission),
          Map.entry("takeover", Parts::takeover));

  @Override
  public String name() {
    return "scale";
  }

  @Override
  public void run(Settings settings, Table table) throws Exception {
    List<String> known =
        Stream.concat(Stream.of(GROWTH), PARTS.stream().map(Map.Entry::getKey)).toList();
    List<String> chosen = List.of(settings.text("parts", String.join(",", known)).split(",", -1));
    if (!known.containsAll(chosen)) {
      throw new IllegalArgumentException("parts must be some of " + known + ", but is " + chosen);
    }
    Size size = Size.of(settings);
    table.note("The fleet has " + size.describe() + ".");
    List<Growth> tenth = new ArrayList<>();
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

  private static void withFleet(Size size, Settings settings, Table table, WithFleet work)
      throws Exception {
    Optional<Path> profiles =
        Optional.of(settings.text("profile", ""))
            .filter(folder -> !folder.isEmpty())
            .map(
                folder ->
                    PrivateFiles.createFolder(
                        Path.of(folder, "scale-" + size.clusters()).toAbsolutePath()));
    Duration patience = Duration.ofSeconds(settings.number("patienceSeconds", 1200));
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));
    try (Deployment deployment = new Deployment(vertx, settings.product())) {
      deployment.up(1);
      Meter meter = new Meter(deployment, profiles);
      try (Fleet fleet = new Fleet(vertx, deployment, size, patience)) {
        work.run(Growth.measure(fleet, meter), new Parts(fleet, meter, settings, table));
      } finally {
        if (profiles.isPresent()) {
          deployment.copyLogs(profiles.get());
        }
      }
    } finally {
      Endpoint.await(vertx.close());
    }
  }
}
