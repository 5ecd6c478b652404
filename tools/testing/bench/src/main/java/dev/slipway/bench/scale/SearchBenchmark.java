package dev.slipway.bench.scale;

import static dev.slipway.bench.harness.ResultTable.percentile;
import static dev.slipway.bench.harness.ResultTable.ratio;
import static dev.slipway.bench.harness.ResultTable.rounded;
import static dev.slipway.bench.harness.ResultTable.time;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.ResultTable;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What it costs the gateway to find the same few Applications among many, and among a tenth. */
public final class SearchBenchmark implements Benchmark {
  private static final int MOST_GROWTH = 2;
  private static final int ROUNDS = 3;

  /**
   * @param marker what the answer has once for each match
   */
  private record Request(String name, Supplier<String> send, String marker, int matches) {}

  /** For one request. */
  private record Cost(Duration processor, Duration latency) {}

  @Override
  public String name() {
    return "search";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    int size = settings.number("applications", 10_000);
    int count = settings.number("requests", 500);
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    try (SplitServices services = new SplitServices(vertx, settings.product(), Map.of())) {
      services.up(1);
      try (SearchedFleet fleet = new SearchedFleet(services)) {
        fleet.growTo(size / 10);
        // Otherwise the small fleet would pay for the colder JVM, and flatter the large one.
        List<Cost> unused = measure(requests(fleet), 2 * count, services);
        List<Cost> tenth = measure(requests(fleet), count, services);
        fleet.growTo(size);
        List<Request> requests = requests(fleet);
        List<Cost> whole = measure(requests, count, services);
        for (int i = 0; i < requests.size(); i++) {
          report(requests.get(i).name(), whole.get(i), tenth.get(i), table);
        }
      }
    } finally {
      HttpEndpoint.await(vertx.close());
    }
    table.note(
        "%d Applications, against a tenth. Each figure is the median of %d rounds of %d requests."
            .formatted(size, ROUNDS, count));
  }

  private static List<Request> requests(SearchedFleet fleet) {
    String search = "/console/applications?q=" + SearchedFleet.RARE_NAME;
    String poll = fleet.pollOf("/console");
    return List.of(
        new Request(
            "A console search", () -> fleet.get(search), "id=\"row:", SearchedFleet.MATCHES),
        new Request(
            "`get applications -A --not-ready`",
            () -> fleet.get("/api/v1/applications?notReady=true"),
            "\"uid\"",
            SearchedFleet.MATCHES),
        new Request("The overview", () -> fleet.get("/console"), "<h1>", 1),
        new Request("A poll that finds no change", () -> fleet.get(poll), "<h1>", 0));
  }

  private static List<Cost> measure(List<Request> requests, int count, SplitServices services)
      throws IOException {
    List<Cost> costs = new ArrayList<>();
    for (Request request : requests) {
      int found = request.send().get().split(request.marker(), -1).length - 1;
      if (found != request.matches()) {
        throw new IllegalStateException(
            request.name() + " has " + found + " matches, and not " + request.matches());
      }
      List<Duration> processor = new ArrayList<>();
      List<Duration> latencies = new ArrayList<>();
      for (int round = 0; round < ROUNDS; round++) {
        Duration before = services.processorTime("gateway");
        for (int i = 0; i < count; i++) {
          long start = System.nanoTime();
          var unused = request.send().get();
          latencies.add(Duration.ofNanos(System.nanoTime() - start));
        }
        processor.add(services.processorTime("gateway").minus(before).dividedBy(count));
      }
      costs.add(new Cost(percentile(processor, 50), percentile(latencies, 50)));
    }
    return costs;
  }

  private static void report(String name, Cost whole, Cost tenth, ResultTable table) {
    table.row(
        name + ", processor time",
        against(whole.processor(), tenth.processor()),
        "a tenth: " + time(tenth.processor()),
        MOST_GROWTH + " times",
        ratio(whole.processor(), tenth.processor()) <= MOST_GROWTH);
    table.row(
        "The same, median latency",
        against(whole.latency(), tenth.latency()),
        "a tenth: " + time(tenth.latency()));
  }

  private static String against(Duration whole, Duration tenth) {
    return time(whole) + ", " + rounded(ratio(whole, tenth)) + " times";
  }
}
